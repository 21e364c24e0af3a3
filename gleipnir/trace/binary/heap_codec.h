/* Stores block events in a few bytes each, apart from the records so that a seek can skim them. */
#ifndef GLEIPNIR_TRACE_BINARY_HEAP_CODEC_H
#define GLEIPNIR_TRACE_BINARY_HEAP_CODEC_H

#include "trace/cursor.h"
#include "trace/events.h"
#include "trace/tables.h"

enum {
    RECENT_VARIABLES = 256
};

/* Starts as zeros. */
typedef struct {
    uint32_t thread;
    uint64_t addresses[2]; /* of the last event that made a block, and of the last other */
    uint32_t instances[RECENT_VARIABLES]; /* the last one of each variable */
} HeapHistory;

void heap_event_encode(HeapHistory *history, const BlockEvent *event, GString *bytes);

/* Fails if the bytes are malformed or have ended. */
bool heap_event_decode(HeapHistory *history, const Tables *tables, Cursor *cursor,
                       BlockEvent *event);

#endif
