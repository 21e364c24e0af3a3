/* Code that runs in short bursts falls between the samples. The block counts tell where it is. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_RARITIES_H
#define GLEIPNIR_ANALYSIS_SAMPLING_RARITIES_H

#include "analysis/sampling/expansion.h"

/* The interval that would tell most about the unseen code, if taken whole. -1 if that code is
 * unlikely to have more misses than the tolerance. */
int64_t find_telling_interval(const Expansion *expansion, double tolerance);

#endif
