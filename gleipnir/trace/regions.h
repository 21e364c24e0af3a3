/* A map from disjoint address ranges to numbers other than 0. */
#ifndef GLEIPNIR_TRACE_REGIONS_H
#define GLEIPNIR_TRACE_REGIONS_H

#include <glib.h>

#include "trace/extent.h"

typedef struct {
    uint64_t start;
    uint64_t end;
    uint32_t value;
    /* For a block: which, and where it starts, since the region may be only a part of it. */
    uint32_t variable;
    uint32_t instance;
    uint64_t origin;
} Region;

typedef struct Regions Regions;

Regions *regions_new(void);
void regions_free(Regions *regions);

/* Replaces what the range held; 0 clears it. Returns whether it held anything. */
bool regions_set(Regions *regions, uint64_t start, uint64_t end, uint32_t value);

bool regions_put(Regions *regions, Region region);

/* Returns 0 if there is none. Narrows the extent. */
uint32_t regions_find(const Regions *regions, uint64_t address, Extent *extent);

/* The first region that ends after address, or NULL. */
const Region *regions_next(const Regions *regions, uint64_t address);

#endif
