/* Turns what the tool sees of the allocator, and the program's naming markers, into block events.
 * Blocks that come and go while tracing is off stay out of the trace. */
#ifndef GLEIPNIR_RECORDER_ALLOCATIONS_H
#define GLEIPNIR_RECORDER_ALLOCATIONS_H

#include "recorder/sites.h"
#include "trace/sink.h"

typedef struct Allocations Allocations;

Allocations *allocations_new(Sink *sink, Sites *sites, Tables *tables, const OpenMessage *options);

void allocations_note(Allocations *allocations, const AllocatorMessage *message);
void allocations_name(Allocations *allocations, const NameMessage *message);
void allocations_type_array(Allocations *allocations, const ArrayMessage *array);
void allocations_unmap(Allocations *allocations, const RangeEvent *range);

/* When tracing starts, `thread` announces the blocks that are new. */
void allocations_start_tracing(Allocations *allocations, uint32_t thread);
void allocations_stop_tracing(Allocations *allocations);

/* A forked child's trace announces the blocks that it inherits. */
void allocations_announce_inherited(Allocations *allocations);

/* Visits every live block and mapping, announced or not. */
void allocations_visit_blocks(const Allocations *allocations,
                              void (*visit)(void *context, uint32_t variable, Extent bytes),
                              void *context);

#endif
