/* The stage that runs references through a cache hierarchy. */
#ifndef GLEIPNIR_ANALYSIS_SIMULATION_H
#define GLEIPNIR_ANALYSIS_SIMULATION_H

#include "analysis/cpi.h"
#include "analysis/lower_levels.h"
#include "analysis/schedule.h"
#include "analysis/stream.h"
#include "cache/hierarchy.h"

typedef struct {
    Stage stage;
    HierarchyConfig config;
    unsigned watches;
    Hierarchy *hierarchy;
    Stage *observer;
    LowerLevels *lower; /* may be set if it has no observer; it then owns them */
    Cpi *cpi;           /* may be set to one that observes it, which it then owns */
    MissMask misses[MAX_RUN];
} Simulation;

/* The observer, if any, gets each run with its misses. */
Simulation *simulation_new(const HierarchyConfig *config, unsigned watches, Stage *observer);
void simulation_free(Simulation *simulation);

/* Makes the options, which start without fetches, suit this hierarchy too. If the analysis needs
 * only its counts, the stream may leave out what cannot change it. */
void stream_suit(StreamOptions *options, const HierarchyConfig *config, bool needs_only_counts);

/* Then lets it leave out accesses to data too, for simulations of these that have no observer. */
void stream_spare_data(StreamOptions *options, const GArray *configurations, unsigned watches);

/* Then lets a schedule leave out on each core what the stream would of one thread's code. */
void schedule_spare_code(ScheduleOptions *options, const StreamOptions *stream,
                         const GArray *configurations);

/* In how many sets of such lines a hit on the latest line changes nothing; 0 if it may. */
uint32_t steady_sets(const HierarchyConfig *config, bool is_fetch, uint32_t line);

/* With the hits that the stream left out. */
Counts simulation_counts(const Simulation *simulation, const Owners *owners, unsigned cache,
                         uint32_t owner);

/* The first cache that holds data, and no TLB. */
unsigned first_data_cache(const HierarchyConfig *config);

/* The caches that a reference must miss to reach this one. It must also hold the reference's kind.
 */
MissMask caches_above(const HierarchyConfig *config, unsigned cache, bool is_fetch);

#endif
