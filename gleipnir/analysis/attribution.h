/* Gives each access its owner. */
#ifndef GLEIPNIR_ANALYSIS_ATTRIBUTION_H
#define GLEIPNIR_ANALYSIS_ATTRIBUTION_H

#include "analysis/owners.h"
#include "analysis/stripes.h"

/* All of a Reference but its address; never 0. */
typedef uint64_t ReferenceTail;

static inline void put_reference(Reference *out, uint64_t address, ReferenceTail tail)
{
    out->address = address;
    memcpy((char *)out + offsetof(Reference, owner), &tail, sizeof tail);
}

static inline Reference reference_of(uint64_t address, ReferenceTail tail)
{
    Reference reference;
    put_reference(&reference, address, tail);
    return reference;
}

typedef struct Attribution Attribution;

Attribution *attribution_new(Source *source, unsigned details);
void attribution_free(Attribution *attribution);
const Owners *attribution_owners(const Attribution *attribution);

/* Stores a reference for each access of the source's current batch. */
void attribute(Attribution *attribution, const gleipnir_batch *batch, Reference *references);

/* For a caller that keeps each step's last answer, and knows no threads or paths. It holds while
 * the variable, segment and typing do, and the offset is in `same`; pass in the last answer's. */
ReferenceTail attribute_one(Attribution *attribution, const Access *access, Stripes *same);

#endif
