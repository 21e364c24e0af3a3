/* Finds the field that an access lies in, and the other offsets that lie in it too. */
#ifndef GLEIPNIR_ANALYSIS_FIELDS_H
#define GLEIPNIR_ANALYSIS_FIELDS_H

#include "analysis/owners.h"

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

typedef struct Fields Fields;

/* It adds to the rows, which start empty. */
Fields *fields_new(Source *source, GArray *rows);
void fields_free(Fields *fields);

/* The access is in the source's current batch. The stripes are for its step and variable. */
uint32_t fields_find(Fields *fields, const Access *access, Stripes *same);

#endif
