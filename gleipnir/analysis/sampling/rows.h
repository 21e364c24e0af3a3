/* The estimates, summed by variable, function and so on. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_ROWS_H
#define GLEIPNIR_ANALYSIS_SAMPLING_ROWS_H

#include "analysis/sampling/estimates.h"
#include "analysis/sums.h"

typedef struct {
    double accesses[KIND_COUNT];
    double misses[KIND_COUNT];
    Figure figure; /* of all misses */
} SampledLevel;

typedef struct {
    uint32_t owner; /* any of the row's */
    uint32_t number;
    Figure stalls;
    SampledLevel levels[];
} SampledRow;

/* Of SampledRow, with values but no intervals yet. */
typedef struct {
    const Estimates *estimates;
    Grouping *grouping;
    GPtrArray *rows;
    uint32_t *of_owner; /* the number of its row */
    uint32_t others;    /* how many the last row stands for, if rows were cut */
    SampledRow *rest;   /* what belongs to no row */
    SampledRow *total;
} SampledRows;

SampledRows *sampled_rows_new(const Estimates *estimates, Traits by);
void sampled_rows_free(SampledRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SampledRows, sampled_rows_free)

/* Once they are sorted: sums up those after the limit in one more, and finds the intervals. */
void sampled_rows_finish(SampledRows *rows, uint64_t limit);

static inline double sum_of_kinds(const double *by_kind)
{
    return by_kind[REFERENCE_READ] + by_kind[REFERENCE_WRITE] + by_kind[REFERENCE_MODIFY] +
           by_kind[REFERENCE_FETCH];
}

#endif
