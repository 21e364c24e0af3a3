/* Simulates stretches of a trace, and keeps what each owner did in each. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_SAMPLER_H
#define GLEIPNIR_ANALYSIS_SAMPLING_SAMPLER_H

#include "analysis/cpi.h"
#include "analysis/sampling/phases.h"
#include "analysis/sampling/segments.h"
#include "analysis/sampling/warmth.h"
#include "analysis/simulation.h"

/* What is counted. After these come the outcomes of each cache. */
enum {
    MEASURE_ACCESSES,
    MEASURE_STALLS,       /* cycles lost to misses */
    MEASURE_OTHER_CYCLES, /* a sample's are spread evenly over its instructions */
    FIRST_OUTCOME,
    MAX_MEASURES = FIRST_OUTCOME + MAX_CACHES * OUTCOME_COUNT
};

static inline unsigned measure_of(unsigned cache, Outcome outcome)
{
    return FIRST_OUTCOME + cache * OUTCOME_COUNT + outcome;
}

typedef struct {
    uint32_t of; /* an owner, or a segment */
    float value;
} Observation;

typedef struct {
    uint64_t instructions; /* that were counted */
    bool is_whole;         /* it was chosen for its rare code, so it does not stand for its phase */
    GArray *runs;          /* of Observation, by segment */
    GArray *measures[];    /* likewise, by owner */
} Sample;

typedef struct {
    HierarchyConfig config;
    StreamOptions stream;
    const CpiParameters *cpi; /* or NULL */
    bool names_heap;
} SamplerOptions;

typedef struct {
    const Phases *phases;
    Segments *segments; /* without the intervals that were taken whole */
    Sample **samples;   /* by interval; NULL if it has none */
    unsigned measure_count;
    uint64_t simulated; /* instructions, with those that only warmed */
    double miss_stalls[MAX_CACHES];

    Source *source;
    bool names_heap;
    Cpi *cpi;
    Warmth *warmth;
    Simulation *simulation;
    Stream *stream;
    GArray *stalls; /* of each owner, when they were last read */
    double *runs;   /* of each segment; 0 between samples */
} Sampler;

/* The source is the one that gave the intervals, and must be able to seek. */
Sampler *sampler_new(Source *source, const Phases *phases, const SamplerOptions *options);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* From the interval's start, warms for so many instructions and then counts so many, as far as it
 * has them. Both replace an earlier sample that was not whole. */
bool sampler_take(Sampler *sampler, uint32_t interval, uint64_t warming, uint64_t length,
                  GError **error);
bool sampler_take_whole(Sampler *sampler, uint32_t interval, GError **error);

static inline bool sampler_has_whole(const Sampler *sampler, uint32_t interval)
{
    return sampler->samples[interval] && sampler->samples[interval]->is_whole;
}

#define FOR_EACH_OBSERVATION(seen, array)                                                          \
    for (const Observation *(seen) = (const Observation *)(array)->data,                           \
                           *end_ = (seen) ? (seen) + (array)->len : NULL;                          \
         (seen) != end_; (seen)++)

#endif
