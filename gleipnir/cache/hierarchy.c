/* Builds the levels of a configuration for each core, and links them. */
#include "cache/hierarchy.h"

#include <string.h>

#include "cache/coherence.h"
#include "cache/lookahead.h"

enum {
    NO_CACHE = MAX_CACHES,
    FEW_CORES = 4 /* their sets fit this machine's caches, so looking ahead does not pay */
};

struct Hierarchy {
    HierarchyConfig config;
    unsigned watches;
    uint32_t owners;
    unsigned cores;
    uint64_t *accesses[2]; /* by owner, to data and to code */
    Ledger ledgers[MAX_CACHES];
    Level *levels[MAX_CORES][MAX_CACHES + 1]; /* a shared one stands in every row */
    Directory *directory;
    Outlet *outlet;
    Level *diverted; /* through it */
    Entrance entrance;
};

static unsigned next_cache(const HierarchyConfig *config, unsigned from, bool is_tlb, bool is_fetch)
{
    for (unsigned i = from; i < config->count; i++)
        if (config->caches[i].is_tlb == is_tlb && cache_holds(&config->caches[i], is_fetch))
            return i;
    return NO_CACHE;
}

static bool is_first(const HierarchyConfig *config, unsigned cache, bool is_fetch)
{
    return next_cache(config, 0, config->caches[cache].is_tlb, is_fetch) == cache;
}

/* Whether some references pass through both. */
static bool share_a_path(const CacheConfig *a, const CacheConfig *b)
{
    return a->is_tlb == b->is_tlb &&
           (a->holds == b->holds || a->holds == HOLDS_BOTH || b->holds == HOLDS_BOTH);
}

static unsigned watches_of(const Hierarchy *hierarchy, unsigned cache)
{
    const CacheConfig *config = &hierarchy->config.caches[cache];
    if (config->is_tlb || config->holds == HOLDS_CODE)
        return 0;
    return hierarchy->watches & (is_first(&hierarchy->config, cache, false) ? ~0 : ~WATCH_LINE_USE);
}

static bool is_cores_own(const Hierarchy *hierarchy, unsigned core, unsigned cache)
{
    return core == 0 || !hierarchy->config.caches[cache].is_shared;
}

static void link_level(Hierarchy *hierarchy, unsigned core, unsigned cache)
{
    const HierarchyConfig *config = &hierarchy->config;
    Level **row = hierarchy->levels[core];
    Level *level = row[cache];
    for (unsigned is_fetch = 0; is_fetch < 2; is_fetch++) {
        if (!cache_holds(level->config, is_fetch))
            continue;
        level->below[is_fetch] =
            row[next_cache(config, cache + 1, level->config->is_tlb, is_fetch)];
        level->is_below_another |= !is_first(config, cache, is_fetch);
    }
    for (unsigned i = cache + 1; i < config->count; i++)
        if (config->caches[i].inclusion == INCLUSION_INCLUSIVE &&
            share_a_path(level->config, &config->caches[i]))
            g_ptr_array_add(row[i]->included, level);
}

static void add_core(Hierarchy *hierarchy)
{
    const HierarchyConfig *config = &hierarchy->config;
    unsigned core = hierarchy->cores++;
    for (unsigned i = 0; i < config->count; i++) {
        Level *level = hierarchy->levels[0][i];
        if (is_cores_own(hierarchy, core, i)) {
            level = level_new(&config->caches[i], &hierarchy->ledgers[i], watches_of(hierarchy, i),
                              scatter(config->seed) + (uint64_t)core * MAX_CACHES + i);
            level->bit = 1U << i;
            level->core = core;
        }
        hierarchy->levels[core][i] = level;
    }
    for (unsigned i = 0; i < config->count; i++)
        if (is_cores_own(hierarchy, core, i))
            link_level(hierarchy, core, i);
}

/* A level may fall behind if it cannot reach up, and all that comes below it comes through it. */
static bool may_defer(const Hierarchy *hierarchy, unsigned cache)
{
    const HierarchyConfig *config = &hierarchy->config;
    const CacheConfig *own = &config->caches[cache];
    if (is_first(config, cache, false) || is_first(config, cache, true) ||
        (hierarchy->cores > 1 && !own->is_shared))
        return false;
    for (const CacheConfig *lower = own; lower < config->caches + config->count; lower++)
        if (share_a_path(own, lower) &&
            (lower->inclusion != INCLUSION_NEITHER || lower->holds != own->holds))
            return false;
    return true;
}

static void connect_core(Hierarchy *hierarchy, unsigned core)
{
    const HierarchyConfig *config = &hierarchy->config;
    Level **row = hierarchy->levels[core];
    for (unsigned i = 0; i < config->count; i++) {
        if (hierarchy->directory && needs_coherence(row[i]->config) && !row[i]->directory)
            directory_join(hierarchy->directory, row[i]);
        row[i]->defers = may_defer(hierarchy, i);
        level_choose_path(row[i]);
    }
    for (ReferenceKind kind = 0; kind <= REFERENCE_FETCH; kind++) {
        bool is_fetch = kind == REFERENCE_FETCH;
        entrance_connect(&hierarchy->entrance, core, kind,
                         row[next_cache(config, 0, false, is_fetch)],
                         row[next_cache(config, 0, true, is_fetch)], hierarchy->accesses[is_fetch]);
    }
}

static void grow_owners(Hierarchy *hierarchy, uint32_t owners)
{
    uint32_t old = hierarchy->owners;
    hierarchy->owners = MAX(owners, MIN(2 * (uint64_t)old, UINT32_MAX));
    for (unsigned i = 0; i < 2; i++)
        hierarchy->accesses[i] =
            lazy_grow(hierarchy->accesses[i], old, hierarchy->owners, sizeof(uint64_t));
    for (unsigned i = 0; i < hierarchy->config.count; i++)
        hierarchy->ledgers[i].counts =
            lazy_grow(hierarchy->ledgers[i].counts, old, hierarchy->owners, sizeof(Counts));
}

/* The diverted cache and those below it belong to the outlet. */
static void drain(Hierarchy *hierarchy)
{
    bool is_diverted = false;
    for (unsigned i = 0; i < hierarchy->config.count; i++) {
        Level *level = hierarchy->levels[0][i];
        is_diverted |= level == hierarchy->diverted;
        if (!is_diverted || hierarchy->config.caches[i].is_tlb)
            level_drain(level);
    }
}

static void divert(Hierarchy *hierarchy)
{
    for (unsigned i = 0; i < hierarchy->config.count && hierarchy->outlet && !hierarchy->diverted;
         i++) {
        Level *level = hierarchy->levels[0][i];
        if (level->defers && level->config->holds == HOLDS_BOTH && !level->config->is_tlb) {
            hierarchy->diverted = level;
            hierarchy->outlet->pass_on(hierarchy->outlet, level, true);
        }
    }
}

/* Serves all that waits, and leaves nothing diverted. */
static void catch_up(Hierarchy *hierarchy)
{
    Level *diverted = g_steal_pointer(&hierarchy->diverted);
    if (!diverted)
        return;
    hierarchy->outlet->pass_on(hierarchy->outlet, diverted, true);
    diverted->queue = level_own_queue(diverted);
    drain(hierarchy);
}

void hierarchy_divert(Hierarchy *hierarchy, Outlet *outlet)
{
    hierarchy->outlet = outlet;
    divert(hierarchy);
}

void hierarchy_reserve(Hierarchy *hierarchy, uint32_t owners, unsigned cores)
{
    if (owners <= hierarchy->owners && cores <= hierarchy->cores)
        return;
    catch_up(hierarchy);
    if (owners > hierarchy->owners)
        grow_owners(hierarchy, owners);
    while (hierarchy->cores < cores)
        add_core(hierarchy);
    if (hierarchy->cores > 1 && !hierarchy->directory)
        hierarchy->directory = directory_new(&hierarchy->config);
    for (unsigned core = 0; core < hierarchy->cores; core++)
        connect_core(hierarchy, core);
    divert(hierarchy);
}

Hierarchy *hierarchy_new(const HierarchyConfig *config, unsigned watches)
{
    Hierarchy *hierarchy = g_new0(Hierarchy, 1);
    hierarchy->config = *config;
    hierarchy->watches = watches;
    for (unsigned i = 0; i < config->count; i++)
        for (PairKind kind = 0; kind < PAIR_KIND_COUNT; kind++)
            number_map_init(&hierarchy->ledgers[i].pairs[kind]);
    entrance_init(&hierarchy->entrance);
    hierarchy_reserve(hierarchy, 1, 1);
    return hierarchy;
}

void hierarchy_free(Hierarchy *hierarchy)
{
    if (!hierarchy)
        return;
    for (unsigned i = 0; i < hierarchy->config.count; i++) {
        for (unsigned core = 0; core < hierarchy->cores; core++)
            if (is_cores_own(hierarchy, core, i))
                level_free(hierarchy->levels[core][i]);
        lazy_free(hierarchy->ledgers[i].counts);
        for (PairKind kind = 0; kind < PAIR_KIND_COUNT; kind++)
            number_map_deinit(&hierarchy->ledgers[i].pairs[kind]);
    }
    for (unsigned i = 0; i < 2; i++)
        lazy_free(hierarchy->accesses[i]);
    entrance_deinit(&hierarchy->entrance);
    if (hierarchy->directory)
        directory_free(hierarchy->directory);
    g_free(hierarchy);
}

void hierarchy_run(Hierarchy *hierarchy, const Reference *references, size_t count,
                   MissMask *misses)
{
    if (misses)
        memset(misses, 0, count * sizeof *misses);
    if (hierarchy->cores > FEW_CORES)
        lookahead_run(&hierarchy->entrance, references, count, misses);
    else
        entrance_run(&hierarchy->entrance, references, count, misses);
    drain(hierarchy);
}

void hierarchy_finish(Hierarchy *hierarchy)
{
    catch_up(hierarchy);
    for (unsigned core = 0; core < hierarchy->cores; core++) {
        for (unsigned i = 0; i < hierarchy->config.count; i++) {
            Level *level = hierarchy->levels[core][i];
            if (!level->used || !is_cores_own(hierarchy, core, i))
                continue;
            for (size_t slot = 0; slot < sets_slots(&level->sets); slot++)
                if (sets_holds(&level->sets, slot))
                    level_count_use(level, slot);
        }
    }
}

Counts hierarchy_counts(const Hierarchy *hierarchy, unsigned cache, uint32_t owner)
{
    if (owner >= hierarchy->owners)
        return (Counts){0};
    Counts counts = hierarchy->ledgers[cache].counts[owner];
    for (unsigned is_fetch = 0; is_fetch < 2; is_fetch++)
        if (is_first(&hierarchy->config, cache, is_fetch))
            counts.accesses += hierarchy->accesses[is_fetch][owner];
    return counts;
}

OwnerPair *hierarchy_pairs(const Hierarchy *hierarchy, unsigned cache, PairKind kind, size_t *count)
{
    const NumberMap *map = &hierarchy->ledgers[cache].pairs[kind];
    OwnerPair *pairs = g_new(OwnerPair, map->count);
    *count = 0;
    for (const NumberCell *cell = map->cells; cell < map->cells + map->size; cell++)
        if (cell->value)
            pairs[(*count)++] = (OwnerPair){cell->key >> 32, (uint32_t)cell->key, cell->value};
    return pairs;
}
