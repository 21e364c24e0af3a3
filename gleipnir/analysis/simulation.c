#include "analysis/simulation.h"

#include "analysis/multiples.h"

static void take(Stage *stage, const Run *run)
{
    Simulation *simulation = (Simulation *)stage;
    Stage *observer = simulation->observer;
    if (simulation->lower)
        lower_levels_hurry(simulation->lower, run->is_awaited);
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
    g_clear_pointer(&simulation->lower, lower_levels_free);
    hierarchy_free(simulation->hierarchy);
    g_clear_pointer(&simulation->cpi, cpi_free);
    g_free(simulation);
}

/* Whether a hit on the latest line of a set leaves the cache as it was. */
static bool ignores_repeats(const CacheConfig *cache)
{
    return cache->holds != HOLDS_BOTH && cache->sub_block == cache->line &&
           cache->replacement != REPLACE_RRIP && cache->prefetch == PREFETCH_NONE;
}

static bool is_first_for(const HierarchyConfig *config, unsigned cache, bool is_fetch)
{
    return cache_holds(&config->caches[cache], is_fetch) && !caches_above(config, cache, is_fetch);
}

/* A TLB sees the order of all lines, so it allows just one set. */
uint32_t steady_sets(const HierarchyConfig *config, bool is_fetch, uint32_t line)
{
    uint32_t sets = 0;
    for (unsigned i = 0; i < config->count; i++) {
        const CacheConfig *cache = &config->caches[i];
        if (cache->inclusion != INCLUSION_NEITHER)
            return 0;
        if (!is_first_for(config, i, is_fetch))
            continue;
        if (!ignores_repeats(cache) || cache->line % line ||
            (!is_fetch && (cache->writes_through || cache->skips_write_allocation)))
            return 0;
        sets = common_divisor(sets, cache->line == line && !cache->is_tlb ? cache_sets(cache) : 1);
    }
    return sets;
}

/* Of a cache of code that has steady sets. */
static uint32_t ways_in_order_of_use(const HierarchyConfig *config)
{
    for (unsigned i = 0; i < config->count; i++)
        if (is_first_for(config, i, true) && config->caches[i].replacement == REPLACE_LRU)
            return config->caches[i].ways;
    return 1;
}

void stream_suit(StreamOptions *options, const HierarchyConfig *config, bool needs_only_counts)
{
    uint32_t before = options->fetch_bytes;
    for (unsigned i = 0; i < config->count; i++)
        if (cache_holds(&config->caches[i], true))
            options->fetch_bytes =
                common_divisor(options->fetch_bytes, config->caches[i].sub_block);
    uint32_t sets = options->fetch_bytes ? steady_sets(config, true, options->fetch_bytes) : 0;
    bool is_alike = !before || (before == options->fetch_bytes && sets == options->code_sets);
    options->code_sets = needs_only_counts && is_alike ? sets : 0;
    uint32_t ways = ways_in_order_of_use(config);
    options->code_ways = !before || ways == options->code_ways ? ways : 1;
}

void stream_spare_data(StreamOptions *options, const GArray *configurations, unsigned watches)
{
    if (watches & WATCH_LINE_USE || !options->fetch_bytes)
        return;
    /* Causes depend on the order of all lines. */
    uint32_t common = watches & WATCH_CAUSES ? 1 : 0;
    for (unsigned i = 0; i < configurations->len; i++) {
        uint32_t sets = steady_sets(&g_array_index(configurations, HierarchyConfig, i), false,
                                    options->fetch_bytes);
        if (!sets)
            return;
        common = common_divisor(common, sets);
    }
    options->data_sets = common;
}

void schedule_spare_code(ScheduleOptions *options, const StreamOptions *stream,
                         const GArray *configurations)
{
    for (unsigned i = 0; i < configurations->len; i++) {
        const HierarchyConfig *config = &g_array_index(configurations, HierarchyConfig, i);
        for (unsigned cache = 0; cache < config->count; cache++)
            if (is_first_for(config, cache, true) && config->caches[cache].is_shared)
                return;
    }
    options->code_sets = stream->code_sets;
    options->code_line = stream->fetch_bytes;
}

Counts simulation_counts(const Simulation *simulation, const Owners *owners, unsigned cache,
                         uint32_t owner)
{
    Counts counts = hierarchy_counts(simulation->hierarchy, cache, owner);
    if (is_first_for(&simulation->config, cache, owners->rows[owner].kind == REFERENCE_FETCH))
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
