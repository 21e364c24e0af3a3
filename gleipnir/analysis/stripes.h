/* The offsets in a variable that belong to one field. */
#ifndef GLEIPNIR_ANALYSIS_STRIPES_H
#define GLEIPNIR_ANALYSIS_STRIPES_H

#include <stdbool.h>
#include <stdint.h>

/* The offsets in [start, start + span) that lie in the first bytes of each stride. */
typedef struct {
    uint64_t start;
    uint64_t span;
    uint64_t reciprocal; /* 2^64 / stride, rounded up */
    uint64_t bound;      /* that, times the bytes */
} Stripes;

#define EVERY_OFFSET ((Stripes){0, UINT64_MAX, 0, 1})

/* The low half of the product is the remainder, as a fraction of the stride. */
static inline bool stripes_hold(const Stripes *stripes, uint64_t offset)
{
    offset -= stripes->start;
    return (offset < stripes->span) & (offset * stripes->reciprocal < stripes->bound);
}

#endif
