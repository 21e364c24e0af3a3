/* Who competes for the cache: the misses of each set, and who evicts whom. */
#include "report/sections.h"

enum {
    MATRIX_VARIABLES = 12
};

static json_t *stacks_of(const Sets *sets, const Ranking *ranking)
{
    size_t columns = sets_columns(sets);
    uint32_t coloured = coloured_count(ranking);
    g_autofree uint64_t *misses = g_new0(uint64_t, (coloured + 1) * columns);
    for (unsigned group = 0; group < sets->by_group->len; group++) {
        const SetCounts *counts = sets->by_group->pdata[group];
        uint32_t place = ranking->by_owner[groups_get(sets->groups, group)->owner]->place;
        for (size_t column = 0; counts && column < columns; column++)
            misses[MIN(place, coloured) * columns + column] += counts[column].misses;
    }
    json_t *stacks = json_array();
    for (unsigned place = 0; place < MIN(ranking->ranks->len, coloured + 1); place++) {
        const char *name = ranking_group(ranking, ranking->ranks->pdata[place])->name;
        json_array_append_new(
            stacks, json_pack("{so so}", "name", name_json(place < coloured ? name : "others"),
                              "values", counts_json(misses + place * columns, columns)));
    }
    return stacks;
}

json_t *sets_section(const Report *report)
{
    const GPtrArray *all = report->findings->observers->sets->stages;
    json_t *charts = json_array();
    for (unsigned i = 0; i < all->len; i++) {
        const Sets *sets = all->pdata[i];
        const Ranking *ranking = sets->trait == BY_VARIABLE ? report->variables : report->functions;
        json_array_append_new(charts,
                              json_pack("{ss ss si so}", "cache", sets->cache.name, "by",
                                        trait_names[sets->trait], "setsPerBar", 1 << sets->fold,
                                        "stacks", stacks_of(sets, ranking)));
    }
    return charts;
}

static json_t *matrix_of(const Report *report, unsigned cache, PairKind kind)
{
    uint64_t cells[MATRIX_VARIABLES + 1][MATRIX_VARIABLES + 1] = {0};
    uint32_t named = MIN(report->variables->notable, MATRIX_VARIABLES);
    size_t count;
    g_autofree OwnerPair *pairs =
        hierarchy_pairs(report->findings->simulation->hierarchy, cache, kind, &count);
    for (size_t i = 0; i < count; i++)
        cells[variable_place(report, pairs[i].other, named)]
             [variable_place(report, pairs[i].victim, named)] += pairs[i].count;
    json_t *rows = json_array();
    for (size_t row = 0; row <= named; row++)
        json_array_append_new(rows, counts_json(cells[row], named + 1));
    return rows;
}

json_t *pairs_section(const Report *report)
{
    json_t *by_cache = json_object();
    for (unsigned cache = 0; cache < report->config->count; cache++) {
        const CacheConfig *config = &report->config->caches[cache];
        if (config->is_tlb || !cache_holds(config, false))
            continue;
        json_t *kinds = json_array();
        for (PairKind kind = 0; kind < PAIR_KIND_COUNT; kind++)
            json_array_append_new(kinds, matrix_of(report, cache, kind));
        json_object_set_new(by_cache, config->name, kinds);
    }
    return by_cache;
}
