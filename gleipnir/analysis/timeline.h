/* Observes a simulation over time, which is counted in data accesses: exact counts in bins that
 * merge as the trace grows, the user's marks, and samples of the accesses and misses. */
#ifndef GLEIPNIR_ANALYSIS_TIMELINE_H
#define GLEIPNIR_ANALYSIS_TIMELINE_H

#include "analysis/samples.h"
#include "cache/config.h"

enum {
    MAX_BINS = 1024,
    MAX_MARKS = 4 * MAX_BINS,
    MAX_LAYERS = 3
};

typedef struct {
    uint64_t writes;
    uint64_t misses[MAX_CACHES];
} Bin;

typedef struct {
    uint64_t time;
    const char *text;
    uint64_t count; /* with the marks soon after it that there was no room for */
} Mark;

typedef struct {
    Stage stage;
    Stage *next;
    uint64_t time;
    uint64_t bin_width; /* a power of 2 */
    Bin bins[MAX_BINS];
    GArray *marks;

    /* Layer 0 samples the data accesses, and the others their misses in the first and last cache.
     */
    Samples layers[MAX_LAYERS];
    unsigned layer_caches[MAX_LAYERS];
    unsigned layer_count;

    Reference missed_references[MAX_RUN];
    MissMask missed_masks[MAX_RUN];
} Timeline;

/* It needs runs with offsets. The next stage gets only the references that missed some cache. */
Timeline *timeline_new(const HierarchyConfig *config, size_t most_samples, Stage *next);
void timeline_free(Timeline *timeline);

static inline unsigned timeline_bins(const Timeline *timeline)
{
    return (timeline->time + timeline->bin_width - 1) / timeline->bin_width;
}

#endif
