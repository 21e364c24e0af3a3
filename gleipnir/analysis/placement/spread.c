#include "analysis/placement/spread.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static int compare_counts(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* How many to pass over at each end. The number of counts below the true median is binomial. */
static unsigned outside_interval(unsigned count)
{
    double term = ldexp(1, -(int)count), tail = 0;
    unsigned below = 0;
    for (; (tail += term) <= 0.025; below++)
        term *= (double)(count - below) / (below + 1);
    return below ? below - 1 : 0;
}

Spread spread_of(const uint64_t *counts, unsigned placements)
{
    uint64_t sorted[MAX_PLACEMENTS];
    unsigned count = MAX(placements, 1), last = count - 1, outside = outside_interval(count);
    memcpy(sorted, counts + (placements > 0), count * sizeof *counts);
    qsort(sorted, count, sizeof *sorted, compare_counts);
    return (Spread){.recorded = counts[0],
                    .least = MIN(sorted[0], counts[0]),
                    .greatest = MAX(sorted[last], counts[0]),
                    .median = (sorted[last / 2] + sorted[count / 2]) / 2,
                    .median_low = sorted[outside],
                    .median_high = sorted[last - outside],
                    .usual_low = sorted[count / 16],
                    .usual_high = sorted[last - count / 16]};
}
