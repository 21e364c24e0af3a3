/* The half-open range of addresses around a lookup that would all give the same answer. */
#ifndef GLEIPNIR_TRACE_EXTENT_H
#define GLEIPNIR_TRACE_EXTENT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start;
    uint64_t end;
} Extent;

#define EXTENT_ALL ((Extent){0, UINT64_MAX})

static inline bool extent_holds(Extent extent, uint64_t address)
{
    return extent.start <= address && address < extent.end;
}

/* Keeps the side of the border that address is on. */
static inline void extent_cut(Extent *extent, uint64_t address, uint64_t border)
{
    if (border <= address && border > extent->start)
        extent->start = border;
    else if (border > address && border < extent->end)
        extent->end = border;
}

/* Keeps the part that is inside [start, end), or outside it, as address is. Returns which. */
static inline bool extent_narrow(Extent *extent, uint64_t address, uint64_t start, uint64_t end)
{
    extent_cut(extent, address, start);
    extent_cut(extent, address, end);
    return start <= address && address < end;
}

#endif
