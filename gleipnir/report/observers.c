#include "report/observers.h"

#include "analysis/simulation.h"

enum {
    MOST_SAMPLES = 1 << 20,
    MOST_SET_COLUMNS = 256
};

static void add_sets(Fanout *all, const HierarchyConfig *config, unsigned cache, Trait trait)
{
    Sets *sets = sets_new(config, cache, trait);
    while (sets_columns(sets) > MOST_SET_COLUMNS)
        sets->fold++;
    fanout_add(all, &sets->stage);
}

Observers *observers_new(const HierarchyConfig *config)
{
    Observers *observers = g_new(Observers, 1);
    observers->sets = fanout_new();
    for (unsigned cache = 0; cache < config->count; cache++) {
        if (cache_holds(&config->caches[cache], false)) {
            add_sets(observers->sets, config, cache, BY_VARIABLE);
            add_sets(observers->sets, config, cache, BY_FUNCTION);
        }
    }
    observers->timeline = timeline_new(config, MOST_SAMPLES, &observers->sets->stage);
    ReuseOptions options = USUAL_REUSE_OPTIONS;
    options.line = config->caches[first_data_cache(config)].line;
    observers->reuse = reuse_new(&options, &observers->timeline->stage);
    return observers;
}

void observers_free(Observers *observers)
{
    reuse_free(observers->reuse);
    timeline_free(observers->timeline);
    for (unsigned i = 0; i < observers->sets->stages->len; i++)
        sets_free(observers->sets->stages->pdata[i]);
    fanout_free(observers->sets);
    g_free(observers);
}
