/* Sorted arrays of rows whose first member is an Extent. */
#ifndef GLEIPNIR_DEBUGINFO_EXTENTS_H
#define GLEIPNIR_DEBUGINFO_EXTENTS_H

#include "debuginfo/debuginfo.h"

static inline bool extent_is_empty(Extent extent)
{
    return extent.start >= extent.end;
}

static inline Extent extent_intersect(Extent a, Extent b)
{
    return (Extent){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static inline bool extent_overlaps(Extent a, Extent b)
{
    return !extent_is_empty(extent_intersect(a, b));
}

static inline bool extent_contains(Extent outer, Extent inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

static inline Extent extent_shift(Extent extent, uint64_t distance)
{
    return (Extent){extent.start + distance, extent.end + distance};
}

/* By start; rows that start together keep their order. */
void extents_sort(GArray *rows);

/* How many rows start at or before address. */
unsigned extents_rank(GArray *rows, uint64_t address);

/* How many rows start before address. */
static inline unsigned extents_before(GArray *rows, uint64_t address)
{
    return address ? extents_rank(rows, address - 1) : 0;
}

/* Of the rows that start last at or before address, the first, if it holds address. If around is
 * given, it is narrowed to that row or to the gap that address lies in. */
void *extents_find(GArray *rows, uint64_t address, Extent *around);

#endif
