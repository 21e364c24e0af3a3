/* The observer that counts a sample's misses, and the outcomes that it cannot vouch for.
 *
 * The caches keep what earlier samples left in them. That is a fair guess at what they held, but no
 * more. So the first touch of a line in a sample is in doubt, unless the sample has already touched
 * as many lines of that set as it has ways. Under LRU every other outcome is exact.
 */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_WARMTH_H
#define GLEIPNIR_ANALYSIS_SAMPLING_WARMTH_H

#include <glib.h>

#include "analysis/stage.h"
#include "cache/config.h"

/* A miss is one of the first four. A new line is one that no earlier sample touched. */
typedef enum {
    SURE_MISS,
    DOUBTED_MISS,
    SURE_NEW_MISS,
    DOUBTED_NEW_MISS,
    DOUBTED_HIT,
    HIDDEN_MISS, /* a new one, counted again if the next stage was told that it hit */
    OUTCOME_COUNT
} Outcome;

typedef struct Warmth Warmth;

/* The next stage, if any, gets the same runs. New misses in a lower cache that seems to hold all of
 * the run's lines are hidden from it: nearly all of them come of skipping, and stalls that were
 * timed cannot be taken back exactly. */
Warmth *warmth_new(const HierarchyConfig *config, Stage *next);
void warmth_free(Warmth *warmth);
Stage *warmth_stage(Warmth *warmth);

/* All of these are for use between runs. Samples that start at one place count as one sighting. */
void warmth_begin_sample(Warmth *warmth, uint32_t place);

/* Since the owner's counts were last cleared. */
uint64_t warmth_accesses(const Warmth *warmth, uint32_t owner);

/* By cache and then by Outcome; NULL if all are 0. */
const uint32_t *warmth_outcomes(const Warmth *warmth, uint32_t owner);
void warmth_clear(Warmth *warmth);

/* The lines that a whole run brings to a cache. */
typedef struct {
    double least;
    double likely;
    double most;
    /* A cache that holds them all misses each once, wherever the samples fall. */
    bool fits;
    bool may_fit; /* likely enough for a value, but not for its bounds */
} Footprint;

/* If the samples so far were this share of the run. */
Footprint warmth_footprint(const Warmth *warmth, unsigned cache, double share);

#endif
