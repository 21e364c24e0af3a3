/* A phase is a set of intervals that run the same code in about the same proportions. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_PHASES_H
#define GLEIPNIR_ANALYSIS_SAMPLING_PHASES_H

#include "analysis/sampling/clusters.h"
#include "reader/intervals.h"

enum {
    MAX_PHASES = MAX_CLUSTERS,
    USUAL_MOST_PHASES = 10,
    FEWEST_INTERVALS_FOR_PHASES = 8,
    PHASE_FUNCTIONS = 3
};

typedef struct {
    uint32_t intervals;
    uint64_t instructions;
    uint32_t representative; /* the interval that is most like the whole phase */
} Phase;

/* They are numbered from 0 as they first occur. */
typedef struct {
    const Intervals *intervals;
    uint8_t *of_interval;
    unsigned count;
    Phase rows[MAX_PHASES];
} Phases;

Phases *phases_find(const Intervals *intervals, unsigned most, uint64_t seed);
void phases_free(Phases *phases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Phases, phases_free)

/* Such as "sort 61%, merge 30%": the functions that run most of its instructions. The caller frees
 * it. */
char *phase_spell_functions(const Phases *phases, unsigned phase);

GRand *seeded_random(uint64_t seed);

#endif
