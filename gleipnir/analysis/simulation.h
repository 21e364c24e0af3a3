/* The stage that runs references through a cache hierarchy. */
#ifndef GLEIPNIR_ANALYSIS_SIMULATION_H
#define GLEIPNIR_ANALYSIS_SIMULATION_H

#include "analysis/stage.h"
#include "cache/hierarchy.h"

typedef struct {
    Stage stage;
    HierarchyConfig config;
    unsigned watches;
    Hierarchy *hierarchy;
    Stage *observer;
    MissMask misses[MAX_RUN];
} Simulation;

/* The observer, if any, gets each run with its misses. */
Simulation *simulation_new(const HierarchyConfig *config, unsigned watches, Stage *observer);
void simulation_free(Simulation *simulation);

/* The greatest fetch_bytes of a stream that suits this hierarchy and divides `so_far`, if not 0. */
uint32_t fetch_bytes_for(const HierarchyConfig *config, uint32_t so_far);

/* The first cache that holds data, and no TLB. */
unsigned first_data_cache(const HierarchyConfig *config);

/* The caches that a reference must miss to reach this one. It must also hold the reference's kind.
 */
MissMask caches_above(const HierarchyConfig *config, unsigned cache, bool is_fetch);

#endif
