#include "analysis/simulation.h"

static void take(Stage *stage, const Run *run)
{
    Simulation *simulation = (Simulation *)stage;
    Stage *observer = simulation->observer;
    hierarchy_reserve(simulation->hierarchy, run->owner_count, run->core_count);
    hierarchy_run(simulation->hierarchy, run->references, run->count,
                  observer ? simulation->misses : NULL);
    if (observer) {
        Run simulated = *run;
        simulated.misses = simulation->misses;
        observer->take(observer, &simulated);
    }
}

static void meet(Stage *stage, const Owners *owners)
{
    stage_meet(((Simulation *)stage)->observer, owners);
}

static void note(Stage *stage, const Milestone *milestone)
{
    stage_note(((Simulation *)stage)->observer, milestone);
}

static void finish(Stage *stage)
{
    hierarchy_finish(((Simulation *)stage)->hierarchy);
    stage_finish(((Simulation *)stage)->observer);
}

Simulation *simulation_new(const HierarchyConfig *config, unsigned watches, Stage *observer)
{
    Simulation *simulation = g_new0(Simulation, 1);
    simulation->stage = (Stage){observer && observer->meet ? meet : NULL, take, note, finish};
    simulation->config = *config;
    simulation->watches = watches;
    simulation->hierarchy = hierarchy_new(config, watches);
    simulation->observer = observer;
    return simulation;
}

void simulation_free(Simulation *simulation)
{
    hierarchy_free(simulation->hierarchy);
    g_free(simulation);
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The sets of the first cache for code, if fetching the latest line of a set changes nothing. */
static uint32_t steady_code_sets(const HierarchyConfig *config)
{
    const CacheConfig *first = &config->caches[0];
    for (unsigned i = 1; i < config->count; i++) {
        const CacheConfig *cache = &config->caches[i];
        if (cache->is_tlb ? cache_holds(cache, true) && !caches_above(config, i, true)
                          : cache->inclusion != INCLUSION_NEITHER)
            return 0;
    }
    bool is_plain = first->holds == HOLDS_CODE && !first->is_tlb &&
                    first->sub_block == first->line && first->replacement != REPLACE_RRIP &&
                    first->prefetch == PREFETCH_NONE;
    return is_plain ? cache_sets(first) : 0;
}

void stream_suit(StreamOptions *options, const HierarchyConfig *config, bool needs_only_counts)
{
    uint32_t before = options->fetch_bytes;
    for (unsigned i = 0; i < config->count; i++)
        if (cache_holds(&config->caches[i], true))
            options->fetch_bytes =
                common_divisor(options->fetch_bytes, config->caches[i].sub_block);
    uint32_t sets = steady_code_sets(config);
    bool is_alike = !before || (before == options->fetch_bytes && sets == options->code_sets);
    options->code_sets =
        needs_only_counts && is_alike && options->fetch_bytes == config->caches[0].line ? sets : 0;
}

Counts simulation_counts(const Simulation *simulation, const Owners *owners, unsigned cache,
                         uint32_t owner)
{
    Counts counts = hierarchy_counts(simulation->hierarchy, cache, owner);
    if (cache == 0)
        counts.accesses += owners->repeats[owner];
    return counts;
}

unsigned first_data_cache(const HierarchyConfig *config)
{
    for (unsigned i = 0; i < config->count; i++)
        if (cache_holds(&config->caches[i], false) && !config->caches[i].is_tlb)
            return i;
    return 0;
}

MissMask caches_above(const HierarchyConfig *config, unsigned cache, bool is_fetch)
{
    MissMask mask = 0;
    for (unsigned i = 0; i < cache; i++)
        if (config->caches[i].is_tlb == config->caches[cache].is_tlb &&
            cache_holds(&config->caches[i], is_fetch))
            mask |= 1U << i;
    return mask;
}
