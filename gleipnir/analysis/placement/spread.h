/* How a count varies with the placement. Nothing here assumes a normal distribution. */
#ifndef GLEIPNIR_ANALYSIS_PLACEMENT_SPREAD_H
#define GLEIPNIR_ANALYSIS_PLACEMENT_SPREAD_H

#include <stdint.h>

enum {
    MIN_PLACEMENTS = 8,
    MAX_PLACEMENTS = 1000
};

typedef struct {
    uint64_t recorded;
    uint64_t least, greatest; /* with the recorded one */
    uint64_t median;
    uint64_t median_low, median_high; /* a 95% confidence interval */
    uint64_t usual_low, usual_high;   /* without a sixteenth of the placements at each end */
} Spread;

/* The first count is the recorded one, and one for each random placement follows. */
Spread spread_of(const uint64_t *counts, unsigned placements);

#endif
