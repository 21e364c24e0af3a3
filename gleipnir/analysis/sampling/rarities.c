#include "analysis/sampling/rarities.h"

#include <math.h>

static double sum_over_exits(const Interval *interval, const double *values)
{
    double sum = 0;
    for (ExitCount at = exit_counts(interval->counts); exit_counts_next(&at);)
        sum += (double)at.count * values[at.exit];
    return sum;
}

int64_t find_telling_interval(const Expansion *expansion, double tolerance)
{
    const Sampler *sampler = expansion->sampler;
    const Segments *segments = sampler->segments;
    const Intervals *intervals = sampler->phases->intervals;
    /* By exit: what one run of it accounts for of the squares, with the segments before it. */
    g_autofree double *doubts = g_new0(double, segments->count);
    double squares = 0;
    for (ExitId id = 1; id < segments->count; id++) {
        double own = segments->rows[id].roaming * expansion_unseen_part(expansion, id);
        squares += pow(own * segments->rows[id].runs, 2);
        doubts[id] = own * own * segments->rows[id].runs +
                     (segment_follows(segments, id) ? doubts[id - 1] : 0);
    }
    if (sqrt(squares) <= tolerance)
        return -1;
    int64_t best = -1;
    double most = 0;
    for (uint32_t i = 0; i < intervals->count; i++) {
        double doubt =
            sampler_has_whole(sampler, i) ? 0 : sum_over_exits(&intervals->rows[i], doubts);
        best = doubt > most ? i : best;
        most = MAX(most, doubt);
    }
    return best;
}
