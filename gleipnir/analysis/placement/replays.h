/* The stage that counts one cache's misses under many placements at once. It needs scheduled runs
 * with offsets. */
#ifndef GLEIPNIR_ANALYSIS_PLACEMENT_REPLAYS_H
#define GLEIPNIR_ANALYSIS_PLACEMENT_REPLAYS_H

#include "analysis/placement/pieces.h"
#include "cache/config.h"

typedef struct Replays Replays;

/* It borrows the pieces and the placements. */
Replays *replays_new(const HierarchyConfig *config, unsigned cache, const Pieces *pieces,
                     const GPtrArray *placements);
void replays_free(Replays *replays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replays, replays_free)

Stage *replays_stage(Replays *replays);

/* Those that decide its misses. A lower one does only if it reaches up, and the TLBs never do. */
HierarchyConfig caches_down_to(const HierarchyConfig *config, unsigned cache);

/* After the stage has finished. */
uint64_t replays_misses(const Replays *replays, unsigned placement, uint32_t owner);
uint64_t replays_total(const Replays *replays, unsigned placement);
uint64_t replays_data_accesses(const Replays *replays, uint32_t owner);

#endif
