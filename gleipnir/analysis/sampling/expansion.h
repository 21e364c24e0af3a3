/* Scales samples up to the whole run, and tells how far the result could be off by chance.
 *
 * A sample first stands for an equal part of its phase. Then all that was seen of a segment is
 * scaled so that its runs come out as many as the trace says: a combined ratio estimate for each
 * segment. So it does not matter which code a sample happened to catch, only how that code fared.
 *
 * An interval that was taken whole stands for itself. It also speaks for the rare segments, those
 * that too few other samples saw.
 */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_EXPANSION_H
#define GLEIPNIR_ANALYSIS_SAMPLING_EXPANSION_H

#include "analysis/sampling/sampler.h"

/* What the samples saw of a segment. */
typedef struct {
    double runs;    /* by their weights; 0 if none saw it */
    double squares; /* of each sample's part of those */
    bool is_rare;
} Sight;

typedef struct {
    const Sampler *sampler;
    const Owners *owners;
    double weights[MAX_PHASES];
    uint32_t samples[MAX_PHASES]; /* without the whole ones */
    Sight *sights;                /* by segment */
} Expansion;

Expansion *expansion_new(const Sampler *sampler);
void expansion_free(Expansion *expansion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expansion, expansion_free)

/* The part of a segment's runs that the samples do not speak for: all if none saw it, and most if
 * they saw far fewer than their share, since the rest then lie in bursts of another kind. */
double expansion_unseen_part(const Expansion *expansion, uint32_t segment);

/* A weighted sum of the measures. */
typedef struct {
    double of[MAX_MEASURES];
} Formula;

/* Each owner's part over the run, without the segments that no sample saw. The caller frees it. */
double *expansion_by_owner(const Expansion *expansion, const Formula *formula);

/* Owners, sorted into the rows of a table. */
typedef struct {
    const uint32_t *of_owner; /* NULL puts all into one */
    uint32_t count;
} RowMap;

static inline uint32_t row_of(RowMap rows, uint32_t owner)
{
    return rows.of_owner ? rows.of_owner[owner] : 0;
}

typedef struct {
    double value;
    double margin; /* half of a 95% confidence interval */
} Scaled;

/* For each row; the caller frees the result. `by_phase`, unless NULL, gets the variance that each
 * phase adds to the first row. */
Scaled *expansion_scale(const Expansion *expansion, const Formula *formula, RowMap rows,
                        double *by_phase);

#endif
