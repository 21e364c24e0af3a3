/* Finds the segment and variable of an address: the slow path, whose answers callers cache. */
#ifndef GLEIPNIR_NAMES_LOCATE_H
#define GLEIPNIR_NAMES_LOCATE_H

#include "trace/address_map.h"

typedef struct {
    char segment; /* S, G, H or M */
    uint32_t variable;
    uint64_t origin; /* where the variable's first byte is, or would be if only a piece is here */

    /* The same step gets the same answer throughout the extent while *guard keeps its value. */
    Extent extent;
    const uint64_t *guard;
    bool moves_with_frame; /* then origin and extent shift with the top frame's CFA */
} Location;

typedef struct Locator Locator;

Locator *locator_new(Process *process, VariableFinder finder);
void locator_free(Locator *locator);

Location locate(Locator *locator, const Step *step, uint64_t address);

#endif
