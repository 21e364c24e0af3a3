/* What takes a trace stream in order and writes it in some format. */
#ifndef GLEIPNIR_TRACE_SINK_H
#define GLEIPNIR_TRACE_SINK_H

#include "trace/events.h"
#include "trace/extent.h"
#include "trace/output.h"

typedef struct Sink Sink;

struct Sink {
    /* Takes some of the records up to the next event or `end`. Returns where it stopped. */
    const uint8_t *(*records)(Sink *sink, const uint8_t *at, const uint8_t *end);
    void (*event)(Sink *sink, const Event *event);
    /* A forked child replaces it, just before its EVENT_START. */
    Output *output;
};

/* Finds static and thread-local variables, perhaps adding them to the tables. `where` is an
 * address, or an offset in the object's thread-local block; pc is the instruction that asks. */
typedef struct {
    uint32_t (*find)(void *context, uint32_t object, bool thread_local, uint64_t where, uint64_t pc,
                     Extent *extent);
    void *context;
} VariableFinder;

#endif
