/* Pairs the rows of two runs, and judges each pair against the noise of placement. */
#ifndef GLEIPNIR_ANALYSIS_DIFF_CHANGES_H
#define GLEIPNIR_ANALYSIS_DIFF_CHANGES_H

#include "analysis/diff/rows.h"

typedef enum {
    VERDICT_SAME,
    VERDICT_NOISE,   /* placement alone could have made the difference */
    VERDICT_SLIGHT,  /* it could not, but the difference is too small to matter */
    VERDICT_UNKNOWN, /* the traces could not be replayed under other placements */
    VERDICT_BETTER,
    VERDICT_WORSE,
} Verdict;

extern const char *const verdict_names[];

typedef struct {
    const RunRow *rows[2]; /* a run that lacks it has a row of zeros, whose name is NULL */
    Verdict verdict;
    bool is_built_in; /* the verdict rests on the recorded misses, and not on the medians */
} RowChange;

/* What is known beyond the counts. */
typedef enum {
    BASIS_COUNTS_ALONE,
    BASIS_PLACEMENTS,
    /* Likewise, but the sizes of globals differ. They can cause a clash that no random placement
     * has, and that is no luck. */
    BASIS_RESIZED_GLOBALS,
} Basis;

static inline uint64_t judged_misses(const RowChange *change, unsigned side)
{
    const Spread *misses = &change->rows[side]->misses;
    return change->is_built_in ? misses->recorded : misses->median;
}

static inline bool verdict_is_real(Verdict verdict)
{
    return verdict >= VERDICT_BETTER;
}

/* Of RowChange: the real ones first, and the largest. They point into the arrays. */
GArray *row_changes_new(GArray *const rows[2], Basis basis);

#endif
