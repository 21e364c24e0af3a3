#include "analysis/simulation.h"

#include <glib.h>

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

uint32_t fetch_bytes_for(const HierarchyConfig *config, uint32_t so_far)
{
    for (unsigned i = 0; i < config->count; i++)
        if (cache_holds(&config->caches[i], true))
            so_far = common_divisor(so_far, config->caches[i].sub_block);
    return so_far;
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
