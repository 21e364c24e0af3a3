/* Who competes with whom: evictions, sharing between cores, and the load on each set. */
#include "cli/sim/tables.h"

static void set_side(const View *view, json_t *row, Grouping *grouping, const char *side,
                     uint32_t owner)
{
    for (unsigned n = 0; n < grouping->by.count; n++) {
        g_autofree char *key =
            g_strconcat(side, n ? "_" : NULL, trait_names[grouping->by.traits[n]], NULL);
        const Group *group = grouping_get(grouping, n, owner);
        bool is_line = grouping->by.traits[n] == BY_LINE && group->source.line;
        if (is_line)
            set_source(view, row, key, group->source);
        else
            set_name(view, row, key, group->name);
    }
}

static json_t *add_level_row(const View *view, json_t *table)
{
    json_t *row = add_row(table);
    if (!view->is_for_people)
        set_text(row, "level", view->simulation->config.caches[view->cache].name);
    return row;
}

json_t *evictions_table(const View *view, PairKind kind)
{
    g_autoptr(Grouping) grouping = grouping_new(view->owners, view->by);
    g_autoptr(GArray) pairs = sum_pairs(view->simulation, grouping, view->cache, kind);
    uint64_t total = 0;
    for (unsigned i = 0; i < pairs->len; i++)
        total += g_array_index(pairs, OwnerPair, i).count;
    json_t *table = json_array();
    for (unsigned i = 0; i < MIN(pairs->len, view->limit); i++) {
        const OwnerPair *pair = &g_array_index(pairs, OwnerPair, i);
        json_t *row = add_level_row(view, table);
        set_side(view, row, grouping, "evictor", pair->other);
        set_side(view, row, grouping, "victim", pair->victim);
        set_count(row, kind == PAIR_EVICTION ? "evictions" : "conflict_misses", pair->count);
        if (view->is_for_people)
            set_ratio(row, "share %", 100 * pair->count, total);
    }
    return table;
}

json_t *sharing_table(const View *view)
{
    g_autoptr(Grouping) grouping = grouping_new(view->owners, view->by);
    g_autoptr(GArray) truly = sum_pairs(view->simulation, grouping, view->cache, PAIR_TRUE_SHARING);
    g_autoptr(GArray) falsely =
        sum_pairs(view->simulation, grouping, view->cache, PAIR_FALSE_SHARING);
    json_t *table = json_array();
    for (unsigned t = 0, f = 0; t + f < MIN(truly->len + falsely->len, view->limit);) {
        bool is_true =
            f == falsely->len || (t < truly->len && g_array_index(truly, OwnerPair, t).count >
                                                        g_array_index(falsely, OwnerPair, f).count);
        const OwnerPair *pair = is_true ? &g_array_index(truly, OwnerPair, t++)
                                        : &g_array_index(falsely, OwnerPair, f++);
        json_t *row = add_level_row(view, table);
        set_text(row, "sharing", is_true ? "true" : "false");
        set_count(row, "misses", pair->count);
        set_side(view, row, grouping, "victim", pair->victim);
        set_side(view, row, grouping, "writer", pair->other);
    }
    return table;
}

static const SetCounts *counts_of(const Sets *sets, uint32_t group, uint64_t set)
{
    static const SetCounts none;
    const SetCounts *counts = sets->by_group->pdata[group];
    return counts ? &counts[set] : &none;
}

/* One line for the set, with the group that misses most in it. */
static void sum_up_set(const View *view, const Sets *sets, uint64_t set, json_t *table)
{
    SetCounts total = {0};
    uint32_t worst = 0;
    for (uint32_t group = 0; group < sets->by_group->len; group++) {
        const SetCounts *counts = counts_of(sets, group, set);
        total.accesses += counts->accesses;
        total.misses += counts->misses;
        worst = counts->misses > counts_of(sets, worst, set)->misses ? group : worst;
    }
    if (!total.accesses)
        return;
    json_t *row = add_row(table);
    set_count(row, "set", set);
    set_count(row, "accesses", total.accesses);
    set_count(row, "misses", total.misses);
    set_name(view, row, "most_by", total.misses ? groups_get(sets->groups, worst)->name : NULL);
    set_ratio(row, "its share %", 100 * counts_of(sets, worst, set)->misses, total.misses);
}

static void list_set(const View *view, const Sets *sets, uint64_t set, json_t *table)
{
    for (uint32_t group = 0; group < sets->by_group->len; group++) {
        const SetCounts *counts = counts_of(sets, group, set);
        if (!counts->accesses)
            continue;
        json_t *row = add_level_row(view, table);
        set_count(row, "set", set);
        set_name(view, row, "name", groups_get(sets->groups, group)->name);
        set_count(row, "accesses", counts->accesses);
        set_count(row, "misses", counts->misses);
    }
}

static int compare_sets(const void *left, const void *right, void *misses)
{
    uint64_t a = ((uint64_t *)misses)[*(const uint64_t *)left];
    uint64_t b = ((uint64_t *)misses)[*(const uint64_t *)right];
    return (a < b) - (a > b);
}

json_t *sets_table(const View *view, const Sets *sets)
{
    uint64_t count = cache_sets(&sets->cache);
    g_autofree uint64_t *misses = g_new0(uint64_t, count);
    g_autofree uint64_t *order = g_new(uint64_t, count);
    for (uint64_t set = 0; set < count; set++) {
        order[set] = set;
        for (uint32_t group = 0; view->limit < count && group < sets->by_group->len; group++)
            misses[set] += counts_of(sets, group, set)->misses;
    }
    g_qsort_with_data(order, (int)count, sizeof *order, compare_sets, misses);
    json_t *table = json_array();
    for (uint64_t i = 0; i < MIN(count, view->limit); i++)
        (view->is_for_people ? sum_up_set : list_set)(view, sets, order[i], table);
    return table;
}
