/* Finds the heap block around an address in a few steps, however many blocks there are. */
#ifndef GLEIPNIR_TRACE_BLOCK_INDEX_H
#define GLEIPNIR_TRACE_BLOCK_INDEX_H

#include <glib.h>

#include "trace/extent.h"

typedef struct {
    uint64_t start;
    uint64_t size : 56;
    uint64_t operation : 8; /* that made it */
    uint32_t variable;
    uint32_t instance;
} HeapBlock;

typedef struct BlockIndex BlockIndex;

BlockIndex *block_index_new(void);
void block_index_free(BlockIndex *index);

/* Drops any neighbour of like size that it overlaps: its release must have gone unseen. */
void block_index_add(BlockIndex *index, const HeapBlock *block);

/* Returns whether a block started there. */
bool block_index_remove(BlockIndex *index, uint64_t start, HeapBlock *removed);

/* The smallest block that holds the address; it lasts until the index changes. If there is none,
 * narrows `gap` unless that is NULL. */
const HeapBlock *block_index_find(BlockIndex *index, uint64_t address, Extent *gap);

size_t block_index_count(const BlockIndex *index);

/* Every HeapBlock, in order of address within each class of size. */
GArray *block_index_list(const BlockIndex *index);

#endif
