/* The blocks that are live at one point of a trace: the heap's, mappings, and named ranges. */
#ifndef GLEIPNIR_TRACE_HEAP_H
#define GLEIPNIR_TRACE_HEAP_H

#include "trace/block_index.h"
#include "trace/process.h"

enum {
    BLOCK_ANCHORS = 4096,
    GAP_ANCHORS = 256,
    GAP_BYTES = 4096 /* an anchor of the space between blocks serves this much */
};

typedef struct {
    BlockIndex *blocks;
    Regions *mappings;     /* their values are not used */
    Regions *named_ranges; /* these lie over all else */
    bool has_mappings;
    bool has_named_ranges;
    HeapBlock last_freed; /* variable 0 if it was not known */

    /* Anchors, as names/locate.h describes them. Mappings and named ranges use the process's epoch.
     */
    uint64_t followed_epoch;
    uint64_t gap_anchors[GAP_ANCHORS];
    uint64_t block_anchors[BLOCK_ANCHORS];
} Heap;

Heap *heap_new(void);
void heap_free(Heap *heap);

/* The process may be NULL. */
void heap_apply(Heap *heap, Process *process, const BlockEvent *event);

/* Calls `visit` with events that would rebuild the heap. It may apply them to this heap. */
void heap_describe(const Heap *heap, void (*visit)(void *context, const BlockEvent *event),
                   void *context);

/* Moves the heap's anchors, once the process's epoch has moved: something may now lie over a block.
 */
void heap_follow_epoch(Heap *heap, const Process *process);

static inline uint64_t *heap_anchor_of(Heap *heap, uint64_t block_start)
{
    return &heap->block_anchors[block_start * HASH_MULTIPLIER >> 52];
}

static inline uint64_t *heap_gap_anchor(Heap *heap, uint64_t address)
{
    return &heap->gap_anchors[address / GAP_BYTES % GAP_ANCHORS];
}

static inline Extent heap_gap_around(uint64_t address)
{
    return (Extent){address & -GAP_BYTES, (address & -GAP_BYTES) + GAP_BYTES};
}

#endif
