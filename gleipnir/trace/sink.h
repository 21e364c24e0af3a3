/* What takes a trace stream in order and writes it in some format. */
#ifndef GLEIPNIR_TRACE_SINK_H
#define GLEIPNIR_TRACE_SINK_H

#include "trace/heap.h"
#include "trace/output.h"

typedef struct Sink Sink;

struct Sink {
    /* Starts a trace, just before its EVENT_START. A forked child calls it again. */
    void (*begin)(Sink *sink, Output *output, uint32_t pid);
    /* Takes some of the records up to the next event or `end`. Returns where it stopped. */
    const uint8_t *(*records)(Sink *sink, const uint8_t *at, const uint8_t *end);
    void (*event)(Sink *sink, const Event *event);
    /* Hands the last bytes to the output, which the caller closes. May be NULL. */
    void (*finish)(Sink *sink);
    Heap *heap; /* as the events so far have left it */
};

#endif
