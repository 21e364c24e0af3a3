/* Turns a chunk's exits, tags and residuals back into records, ahead of the reader on a thread of
 * its own. */
#ifndef GLEIPNIR_TRACE_BINARY_UNPACKER_H
#define GLEIPNIR_TRACE_BINARY_UNPACKER_H

#include "trace/cursor.h"
#include "trace/tables.h"

/* Stands among the records where an event belongs. */
typedef struct {
    ExitId zero;
    uint32_t is_block_event;
} EventStub;

typedef struct Unpacker Unpacker;

Unpacker *unpacker_new(void);
void unpacker_free(Unpacker *unpacker);

/* Takes the three zstd frames, which must last until the chunk ends or unpacker_cancel(). */
void unpacker_start(Unpacker *unpacker, const Tables *tables, const Bytes frames[3]);
void unpacker_cancel(Unpacker *unpacker);

/* Gives the next records, which last until the next call; a word past them is readable. Returns 1,
 * or 0 at the chunk's end, or -1 if the chunk is malformed. A caller that has time does the work
 * itself. */
int unpacker_next(Unpacker *unpacker, bool has_time, Bytes *records);

#endif
