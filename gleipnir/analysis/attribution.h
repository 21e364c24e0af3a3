/* Gives each access its owner. */
#ifndef GLEIPNIR_ANALYSIS_ATTRIBUTION_H
#define GLEIPNIR_ANALYSIS_ATTRIBUTION_H

#include "analysis/owners.h"

typedef struct Attribution Attribution;

Attribution *attribution_new(Source *source, unsigned details);
void attribution_free(Attribution *attribution);
const Owners *attribution_owners(const Attribution *attribution);

/* Stores a reference for each access of the source's current batch. */
void attribute(Attribution *attribution, const gleipnir_batch *batch, Reference *references);

/* For Referring.find_owner, which knows no threads or paths. */
ReferenceTail attribute_one(void *attribution, const Access *access, Stripes *same);

#endif
