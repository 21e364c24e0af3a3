/* The stages that watch a simulation for the report. */
#ifndef GLEIPNIR_REPORT_OBSERVERS_H
#define GLEIPNIR_REPORT_OBSERVERS_H

#include "analysis/fanout.h"
#include "analysis/reuse.h"
#include "analysis/sets.h"
#include "analysis/timeline.h"

typedef struct {
    Reuse *reuse; /* its stage is the first; it needs runs with offsets and misses */
    Timeline *timeline;
    Fanout *sets; /* of Sets, which see only misses: for each cache of data and each trait */
} Observers;

Observers *observers_new(const HierarchyConfig *config);
void observers_free(Observers *observers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observers, observers_free)

#endif
