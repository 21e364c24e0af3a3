#include "reader/stored_heap.h"

void stored_heap_init(StoredHeap *stored, const Tables *tables)
{
    *stored = (StoredHeap){.tables = tables, .heap = heap_new(), .bytes = g_byte_array_new()};
}

void stored_heap_deinit(StoredHeap *stored)
{
    heap_free(stored->heap);
    g_byte_array_unref(stored->bytes);
}

static bool open_frame(StoredHeap *stored, Bytes frame)
{
    bool is_sound = decompress_frame(frame, stored->bytes);
    stored->events = (Cursor){{stored->bytes->data, is_sound ? stored->bytes->len : 0}, !is_sound};
    stored->history = (HeapHistory){0};
    return is_sound;
}

uint32_t stored_heap_distance(StoredHeap *stored, const Chunk *chunk)
{
    stored->next_chunk = UINT32_MAX;
    open_frame(stored, chunk->frames[PART_HEAP_STATE]);
    return cursor_uleb(&stored->events);
}

bool stored_heap_next(StoredHeap *stored, BlockEvent *event)
{
    if (heap_event_decode(&stored->history, stored->tables, &stored->events, event))
        return true;
    stored->events = (Cursor){.failed = true};
    return false;
}

bool stored_heap_skim(StoredHeap *stored)
{
    BlockEvent event;
    while (stored->events.rest.size && stored_heap_next(stored, &event))
        heap_apply(stored->heap, NULL, &event);
    return !stored->events.failed;
}

uint32_t stored_heap_first_needed(StoredHeap *stored, const Chunk *chunk)
{
    uint32_t next = stored->is_complete && stored_heap_skim(stored) ? stored->next_chunk : 0;
    uint32_t distance = stored_heap_distance(stored, chunk);
    uint32_t listed = chunk->number - MIN(distance, chunk->number);
    if (next <= listed || next > chunk->number)
        return listed;
    return stored->next_chunk = next;
}

static void empty_heap(StoredHeap *stored)
{
    /* The new one must have another address, by which the source sees the change. */
    Heap *fresh = heap_new();
    heap_free(stored->heap);
    stored->heap = fresh;
}

bool stored_heap_enter_empty(StoredHeap *stored, const Chunk *chunk)
{
    empty_heap(stored);
    stored->is_complete = false;
    stored->next_chunk = chunk->number + 1;
    return open_frame(stored, chunk->frames[PART_HEAP]);
}

bool stored_heap_enter(StoredHeap *stored, const Chunk *chunk)
{
    bool follows_on =
        chunk->number == stored->next_chunk && !stored->events.rest.size && !stored->events.failed;
    if (!follows_on || !stored->is_complete) {
        stored->is_complete = stored_heap_distance(stored, chunk) == 0;
        if (!follows_on || stored->is_complete)
            empty_heap(stored);
        if (!stored_heap_skim(stored))
            return false;
    }
    stored->next_chunk = chunk->number + 1;
    return open_frame(stored, chunk->frames[PART_HEAP]);
}
