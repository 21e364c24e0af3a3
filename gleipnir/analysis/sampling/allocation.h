/* Shares out further samples among the phases, where they lower the variance most for their cost.
 */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_ALLOCATION_H
#define GLEIPNIR_ANALYSIS_SAMPLING_ALLOCATION_H

#include "analysis/sampling/phases.h"

/* A phase's samples. */
typedef struct {
    uint32_t count;
    uint64_t length;
} Quota;

typedef struct {
    double variances[MAX_PHASES]; /* that the present quotas leave, in any unit */
    double goal;                  /* the part of their sum that may remain */
    double budget;                /* in instructions */
    double warming;               /* of each sample */
    bool
        may_lengthen; /* those of a phase that has one in each interval, which are all taken anew */
} Demand;

/* Raises the quotas, each of at least one sample, until the goal or the budget is reached. */
void allocate_samples(const Phases *phases, const Demand *demand, Quota *quotas);

#endif
