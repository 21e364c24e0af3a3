#include "analysis/sets.h"

#include "analysis/simulation.h"

static void meet(Stage *stage, const Owners *owners)
{
    Sets *sets = (Sets *)stage;
    if (!sets->groups)
        sets->groups = groups_new(owners, sets->trait);
    for (uint32_t owner = sets->by_owner->len; owner < owners->count; owner++) {
        uint32_t group = groups_of(sets->groups, owner);
        g_ptr_array_set_size(sets->by_group, (int)groups_count(sets->groups));
        void **counts = &sets->by_group->pdata[group];
        bool is_held = cache_holds(&sets->cache, owners->rows[owner].kind == REFERENCE_FETCH);
        if (is_held && !*counts)
            *counts = g_new0(SetCounts, sets_columns(sets));
        g_ptr_array_add(sets->by_owner, is_held ? *counts : NULL);
    }
}

G_ALWAYS_INLINE static inline void count_run(const Sets *sets, const Run *run, bool is_binary)
{
    uint64_t count = cache_sets(&sets->cache);
    uint64_t line = sets->cache.line;
    unsigned shift = __builtin_ctzll(line);
    SetCounts **by_owner = (SetCounts **)sets->by_owner->pdata;
    for (size_t i = 0; i < run->count; i++) {
        const Reference *reference = &run->references[i];
        MissMask above = sets->above[reference->kind == REFERENCE_FETCH];
        SetCounts *counts = by_owner[reference->owner];
        if (!counts || (run->misses[i] & above) != above)
            continue;
        uint64_t set = is_binary ? reference->address >> shift & (count - 1)
                                 : reference->address / line % count;
        counts += set >> sets->fold;
        counts->accesses += above ? 1 : reference->count;
        counts->misses += run->misses[i] >> sets->index & 1;
    }
}

static void take(Stage *stage, const Run *run)
{
    const Sets *sets = (Sets *)stage;
    uint64_t way_bytes = sets->cache.size / sets->cache.ways;
    if (way_bytes & (way_bytes - 1))
        count_run(sets, run, false);
    else
        count_run(sets, run, true);
}

Sets *sets_new(const HierarchyConfig *config, unsigned cache, Trait trait)
{
    Sets *sets = g_new(Sets, 1);
    *sets = (Sets){.stage = {.meet = meet, .take = take},
                   .cache = config->caches[cache],
                   .index = cache,
                   .above = {caches_above(config, cache, false), caches_above(config, cache, true)},
                   .trait = trait,
                   .by_group = g_ptr_array_new_with_free_func(g_free),
                   .by_owner = g_ptr_array_new()};
    return sets;
}

void sets_free(Sets *sets)
{
    g_clear_pointer(&sets->groups, groups_free);
    g_ptr_array_unref(sets->by_group);
    g_ptr_array_unref(sets->by_owner);
    g_free(sets);
}
