/* Finds the segment and variable of an address: the slow path, whose answers callers cache. */
#ifndef GLEIPNIR_NAMES_LOCATE_H
#define GLEIPNIR_NAMES_LOCATE_H

#include "trace/address_map.h"
#include "trace/heap.h"

typedef struct {
    char segment; /* S, G, H or M */
    uint32_t variable;
    uint32_t instance;
    uint64_t block_size; /* 0 if it is in no block */
    Extent unclaimed;    /* between blocks: where there is nothing else until the epoch changes */
    uint64_t origin; /* where the variable's first byte is, or would be if only a piece is here */

    /* The same step gets the same answer in the extent, which shifts along with the anchor. The
     * anchor either follows the top frame's CFA or stays put, and jumps by a vast, random distance
     * when the answer stops holding. */
    Extent extent;
    const uint64_t *anchor;
} Location;

typedef struct Locator Locator;

Locator *locator_new(Process *process, Heap *heap, VariableFinder finder);
void locator_free(Locator *locator);

Location locate(Locator *locator, const Step *step, uint64_t address);

#endif
