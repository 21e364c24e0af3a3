/* Follows the heap through a binary trace's chunks, read or skipped. After a lost chunk it knows
 * only newer blocks, until a chunk brings a complete list. */
#ifndef GLEIPNIR_READER_STORED_HEAP_H
#define GLEIPNIR_READER_STORED_HEAP_H

#include "reader/chunks.h"
#include "trace/binary/heap_codec.h"
#include "trace/heap.h"

typedef struct {
    const Tables *tables;
    Heap *heap;
    bool is_complete;
    uint32_t next_chunk; /* the one that follows on, once all events are taken */
    GByteArray *bytes;
    Cursor events;
    HeapHistory history;
} StoredHeap;

void stored_heap_init(StoredHeap *stored, const Tables *tables);
void stored_heap_deinit(StoredHeap *stored);

/* How many chunks back from this one the last complete list is. */
uint32_t stored_heap_distance(StoredHeap *stored, const Chunk *chunk);

/* Gets the heap to the chunk's start, replacing it if need be. Fails if the chunk is malformed. */
bool stored_heap_enter(StoredHeap *stored, const Chunk *chunk);

/* Takes the chunk's next event, which the caller applies. */
bool stored_heap_next(StoredHeap *stored, BlockEvent *event);

/* Applies the rest of them. */
bool stored_heap_skim(StoredHeap *stored);

/* The chunk from which to enter and skim each one, so as to have the whole heap at this one. */
uint32_t stored_heap_first_needed(StoredHeap *stored, const Chunk *chunk);

/* As stored_heap_enter(), but without any block that is older than the chunk. */
bool stored_heap_enter_empty(StoredHeap *stored, const Chunk *chunk);

#endif
