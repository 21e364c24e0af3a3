/* A placement is an array that says, for each piece, what to add to its addresses. Pieces keep
 * their alignment and never overlap. The caller frees a placement with g_free(). */
#ifndef GLEIPNIR_ANALYSIS_PLACEMENT_PLACEMENT_H
#define GLEIPNIR_ANALYSIS_PLACEMENT_PLACEMENT_H

#include "analysis/placement/pieces.h"
#include "cache/config.h"

/* Makes placements that differ as far as one cache can tell. */
typedef struct {
    const Pieces *pieces;
    uint32_t line;
    uint64_t way_bytes; /* addresses this far apart share a set */
    uint64_t most_padding;
    uint64_t most_stack_offset;
    uint64_t far; /* past all real addresses, and the same set in every cache */
    GRand *random;
} Placer;

Placer placer_new(const Pieces *pieces, const HierarchyConfig *config, unsigned cache);
void placer_deinit(Placer *placer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Placer, placer_deinit)

/* A multiple of the step, in the n-th of so many equal parts of the range below the limit. */
uint64_t placer_draw(Placer *placer, uint64_t step, uint64_t limit, unsigned n, unsigned parts);

uint64_t *placement_as_recorded(const Placer *placer);
uint64_t *placement_at_random(Placer *placer);

/* A copy in which the first of these pieces lies higher by the padding, the second by twice as
 * much, and so on. They are data, in order of address. */
uint64_t *placement_padded(const Placer *placer, const uint64_t *placement, const GArray *moved,
                           uint64_t padding);

uint64_t *placement_with_lower_stack(const Placer *placer, const uint64_t *placement,
                                     uint64_t offset);

#endif
