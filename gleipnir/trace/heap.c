#include "trace/heap.h"

Heap *heap_new(void)
{
    Heap *heap = g_new0(Heap, 1);
    heap->blocks = block_index_new();
    heap->mappings = regions_new();
    heap->named_ranges = regions_new();
    return heap;
}

void heap_free(Heap *heap)
{
    block_index_free(heap->blocks);
    regions_free(heap->mappings);
    regions_free(heap->named_ranges);
    g_free(heap);
}

static void move_gap_anchors(Heap *heap, uint64_t start, uint64_t size)
{
    uint64_t count = MIN((start % GAP_BYTES + size) / GAP_BYTES + 1, GAP_ANCHORS);
    for (uint64_t i = 0; i < count; i++)
        *heap_gap_anchor(heap, start + i * GAP_BYTES) += HASH_MULTIPLIER;
}

/* Returns whether a mapping or named range went with it. */
static bool add_block(Heap *heap, const BlockEvent *event)
{
    block_index_add(heap->blocks, &(HeapBlock){event->address, event->size, event->operation,
                                               event->variable, event->instance});
    move_gap_anchors(heap, event->address, event->size);
    *heap_anchor_of(heap, event->address) += HASH_MULTIPLIER;

    /* Then the mapping is one that the allocator made for itself. */
    const Region *mapping =
        heap->has_mappings ? regions_next(heap->mappings, event->address) : NULL;
    return mapping && mapping->start <= event->address &&
           regions_set(heap->mappings, mapping->start, mapping->end, 0);
}

/* Returns as add_block(). */
static bool remove_block(Heap *heap, Process *process, uint64_t address)
{
    HeapBlock *block = &heap->last_freed;
    if (!block_index_remove(heap->blocks, address, block)) {
        block->variable = 0;
        return false;
    }
    *heap_anchor_of(heap, address) += HASH_MULTIPLIER;
    if (process && process_has_carved_stacks(process))
        process_forget_stacks(process, address, address + block->size);
    return heap->has_named_ranges &&
           regions_set(heap->named_ranges, address, address + block->size, 0);
}

static void add_range(Regions *regions, const BlockEvent *event)
{
    regions_put(regions, (Region){event->address, event->address + event->size, 1, event->variable,
                                  event->instance, event->origin});
}

/* Returns whether the mappings or named ranges have changed. */
static bool apply(Heap *heap, Process *process, const BlockEvent *event)
{
    uint64_t end = event->address + event->size;
    switch ((BlockOperation)event->operation) {
    case BLOCK_MALLOC:
    case BLOCK_CALLOC:
    case BLOCK_REALLOC:
        return add_block(heap, event);
    case BLOCK_FREE:
        return remove_block(heap, process, event->address);
    case BLOCK_MAP:
        heap->has_mappings = true;
        add_range(heap->mappings, event);
        return true;
    case BLOCK_UNMAP:
        regions_set(heap->mappings, event->address, end, 0);
        return true;
    case BLOCK_NAME_RANGE:
        heap->has_named_ranges = true;
        add_range(heap->named_ranges, event);
        return true;
    case BLOCK_FORGET_RANGE:
        regions_set(heap->named_ranges, event->address, end, 0);
        return true;
    default:
        return false;
    }
}

void heap_apply(Heap *heap, Process *process, const BlockEvent *event)
{
    if (apply(heap, process, event) && process)
        process_new_epoch(process);
}

void heap_follow_epoch(Heap *heap, const Process *process)
{
    heap->followed_epoch = process->epoch;
    move_gap_anchors(heap, 0, INT64_MAX);
    for (size_t i = 0; i < BLOCK_ANCHORS; i++)
        heap->block_anchors[i] += HASH_MULTIPLIER;
}

static void describe_ranges(const Regions *regions, BlockOperation operation,
                            void (*visit)(void *, const BlockEvent *), void *context)
{
    for (const Region *next = regions_next(regions, 0); next;) {
        Region range = *next;
        visit(context, &(BlockEvent){.operation = operation,
                                     .address = range.start,
                                     .size = range.end - range.start,
                                     .origin = range.origin,
                                     .variable = range.variable,
                                     .instance = range.instance});
        next = regions_next(regions, range.end);
    }
}

void heap_describe(const Heap *heap, void (*visit)(void *context, const BlockEvent *event),
                   void *context)
{
    g_autoptr(GArray) blocks = block_index_list(heap->blocks);
    for (unsigned i = 0; i < blocks->len; i++) {
        const HeapBlock *block = &g_array_index(blocks, HeapBlock, i);
        visit(context, &(BlockEvent){.operation = block->operation,
                                     .address = block->start,
                                     .size = block->size,
                                     .variable = block->variable,
                                     .instance = block->instance});
    }
    describe_ranges(heap->mappings, BLOCK_MAP, visit, context);
    describe_ranges(heap->named_ranges, BLOCK_NAME_RANGE, visit, context);
}
