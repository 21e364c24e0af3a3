/* Finds the instructions that walk through a variable in long, equal strides. It takes the
 * references as they were recorded, and looks at stretches of them. */
#ifndef GLEIPNIR_ANALYSIS_ADVICE_WALKS_H
#define GLEIPNIR_ANALYSIS_ADVICE_WALKS_H

#include "analysis/owners.h"

typedef struct {
    uint64_t stride; /* in bytes; 0 if the instruction keeps to none */
    uint64_t length; /* of its longest walk, in accesses */
    bool comes_back; /* as a rule, a walk that is no repeat starts within a stride of the last */
} Walk;

typedef struct Walks Walks;

Walks *walks_new(void);
void walks_free(Walks *walks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Walks, walks_free)
Stage *walks_stage(Walks *walks);

Walk walks_of(const Walks *walks, uint32_t owner);

#endif
