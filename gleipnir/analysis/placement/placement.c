#include "analysis/placement/placement.h"

#include "analysis/multiples.h"
#include "analysis/simulation.h"

enum {
    PAGE_BYTES = 4096,
    MOST_PADDING = 64 * 1024,
    MOST_STACK_OFFSET = 256 * 1024,
};

#define PAST_ALL_ADDRESSES (UINT64_C(1) << 48)

static uint64_t way_bytes(const CacheConfig *cache)
{
    return cache->size / cache->ways;
}

static uint64_t common_period(const HierarchyConfig *config)
{
    uint64_t period = MAX_KEPT_ALIGNMENT;
    for (unsigned i = 0; i < config->count; i++) {
        uint64_t way = way_bytes(&config->caches[i]);
        uint64_t factor = way / common_divisor(period, way);
        if (factor <= PAST_ALL_ADDRESSES / period)
            period *= factor;
    }
    return period;
}

Placer placer_new(const Pieces *pieces, const HierarchyConfig *config, unsigned cache)
{
    uint64_t way = way_bytes(&config->caches[cache]);
    uint64_t first_way = way_bytes(&config->caches[first_data_cache(config)]);
    return (Placer){.pieces = pieces,
                    .line = config->caches[cache].line,
                    .way_bytes = way,
                    .most_padding = CLAMP(first_way, PAGE_BYTES, MOST_PADDING),
                    .most_stack_offset = CLAMP(way, PAGE_BYTES, MOST_STACK_OFFSET),
                    .far = round_up(PAST_ALL_ADDRESSES, common_period(config)),
                    .random = g_rand_new_with_seed(config->seed ^ config->seed >> 32)};
}

void placer_deinit(Placer *placer)
{
    g_clear_pointer(&placer->random, g_rand_free);
}

uint64_t placer_draw(Placer *placer, uint64_t step, uint64_t limit, unsigned n, unsigned parts)
{
    uint64_t choices = MAX(limit / step, 2);
    return step * (uint64_t)((n + g_rand_double(placer->random)) / parts * (double)choices);
}

uint64_t *placement_as_recorded(const Placer *placer)
{
    return g_new0(uint64_t, placer->pieces->rows->len);
}

/* Shifts only grow with the address, so nothing comes to overlap. */
uint64_t *placement_at_random(Placer *placer)
{
    const Pieces *pieces = placer->pieces;
    uint64_t *placement = placement_as_recorded(placer);
    placement[STACK_PIECE] =
        -placer_draw(placer, pieces->stack_step, placer->most_stack_offset, 0, 1);
    uint64_t shift = placer->far;
    for (uint32_t i = FIRST_DATA_PIECE; i < pieces->rows->len; i++) {
        const MemoryPiece *piece = pieces_get(pieces, i);
        uint64_t limit = MAX(placer->most_padding, piece->begins_region ? placer->way_bytes : 0);
        shift =
            round_up(shift, piece->alignment) + placer_draw(placer, piece->alignment, limit, 0, 1);
        placement[i] = shift;
    }
    return placement;
}

static uint64_t *copy_of(const Placer *placer, const uint64_t *placement)
{
    return g_memdup2(placement, placer->pieces->rows->len * sizeof *placement);
}

/* They go far away, where they need push nothing aside. */
uint64_t *placement_padded(const Placer *placer, const uint64_t *placement, const GArray *moved,
                           uint64_t padding)
{
    uint64_t *copy = copy_of(placer, placement);
    for (unsigned i = 0; i < moved->len; i++)
        copy[g_array_index(moved, uint32_t, i)] += 2 * placer->far + (i + 1) * padding;
    return copy;
}

uint64_t *placement_with_lower_stack(const Placer *placer, const uint64_t *placement,
                                     uint64_t offset)
{
    uint64_t *copy = copy_of(placer, placement);
    copy[STACK_PIECE] -= offset;
    return copy;
}
