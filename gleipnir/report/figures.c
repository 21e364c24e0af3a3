#include "report/figures.h"

#include "analysis/keys.h"

enum {
    NOTABLE_ONE_IN = 2000
};

static void fill(uint64_t *row, const Simulation *simulation, const Owners *owners, uint32_t owner)
{
    const HierarchyConfig *config = &simulation->config;
    Counts first = simulation_counts(simulation, owners, first_data_cache(config), owner);
    uint8_t kind = owners->rows[owner].kind;
    row[FIGURE_ACCESSES] = kind == REFERENCE_FETCH ? 0 : first.accesses;
    row[FIGURE_WRITES] = kind == REFERENCE_WRITE ? first.accesses : 0;
    row[FIGURE_FETCHED_BYTES] = first.fetched_bytes;
    row[FIGURE_USED_BYTES] = first.used_bytes;
    row += FIGURE_FIRST_CACHE;
    for (unsigned cache = 0; cache < config->count; cache++) {
        if (!cache_holds(&config->caches[cache], false))
            continue;
        Counts counts = simulation_counts(simulation, owners, cache, owner);
        row[0] = counts.misses;
        memcpy(row + 1, counts.causes, sizeof counts.causes);
        row += FIGURES_PER_CACHE;
    }
}

void figures_init(Figures *figures, const Simulation *simulation, const Owners *owners)
{
    *figures = (Figures){.owners = owners, .width = FIGURE_FIRST_CACHE};
    for (unsigned cache = 0; cache < simulation->config.count; cache++)
        if (cache_holds(&simulation->config.caches[cache], false))
            figures->width += FIGURES_PER_CACHE;
    figures->by_owner = g_new(uint64_t, (size_t)owners->count * figures->width);
    figures->total = g_new0(uint64_t, figures->width);
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        fill(figures->by_owner + (size_t)owner * figures->width, simulation, owners, owner);
        figures_add(figures, figures->total, figures_of(figures, owner));
    }
}

void figures_deinit(Figures *figures)
{
    g_free(figures->by_owner);
    g_free(figures->total);
}

void figures_add(const Figures *figures, uint64_t *sum, const uint64_t *more)
{
    for (unsigned i = 0; i < figures->width; i++)
        sum[i] += more[i];
}

static uint64_t all_misses(const Figures *figures, const uint64_t *sum)
{
    uint64_t misses = 0;
    for (unsigned i = FIGURE_FIRST_CACHE; i < figures->width; i += FIGURES_PER_CACHE)
        misses += sum[i];
    return misses;
}

bool figures_are_notable(const Figures *figures, const uint64_t *sum)
{
    if (!sum[FIGURE_ACCESSES])
        return false;
    return sum[FIGURE_ACCESSES] * NOTABLE_ONE_IN > figures->total[FIGURE_ACCESSES] ||
           all_misses(figures, sum) * NOTABLE_ONE_IN > all_misses(figures, figures->total);
}

int figures_compare(const Figures *figures, const uint64_t *left, const uint64_t *right)
{
    int64_t lead = figures_are_notable(figures, left) - figures_are_notable(figures, right);
    if (!lead)
        lead = (int64_t)(all_misses(figures, left) - all_misses(figures, right));
    if (!lead)
        lead = (int64_t)(left[FIGURE_ACCESSES] - right[FIGURE_ACCESSES]);
    return (lead < 0) - (lead > 0);
}

json_t *figures_json(const Figures *figures, const uint64_t *sum)
{
    unsigned count = figures->width;
    while (count && !sum[count - 1])
        count--;
    json_t *list = json_array();
    for (unsigned i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)sum[i]));
    return list;
}

static int compare_ranks(const void *left, const void *right, void *figures)
{
    return figures_compare(figures, (*(Rank *const *)left)->sum, (*(Rank *const *)right)->sum);
}

Ranking *ranking_new(const Figures *figures, Traits by)
{
    const Owners *owners = figures->owners;
    Ranking *ranking = g_new(Ranking, 1);
    *ranking = (Ranking){grouping_new(owners, by), g_ptr_array_new_with_free_func(g_free),
                         g_new0(Rank *, owners->count), 0};
    g_autoptr(GHashTable) numbers = keys_new();
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        if (by.traits[by.count - 1] == BY_LINE && owners->rows[owner].kind == REFERENCE_FETCH)
            continue;
        uint32_t number = grouping_number(ranking->grouping, numbers, owner);
        if (number == ranking->ranks->len) {
            Rank *added = g_malloc0(sizeof *added + figures->width * sizeof(uint64_t));
            added->owner = owner;
            g_ptr_array_add(ranking->ranks, added);
        }
        Rank *rank = ranking->by_owner[owner] = ranking->ranks->pdata[number];
        figures_add(figures, rank->sum, figures_of(figures, owner));
    }
    g_ptr_array_sort_with_data(ranking->ranks, compare_ranks, (void *)figures);
    for (uint32_t place = 0; place < ranking->ranks->len; place++) {
        Rank *rank = ranking->ranks->pdata[place];
        rank->place = place;
        ranking->notable += figures_are_notable(figures, rank->sum);
    }
    return ranking;
}

void ranking_free(Ranking *ranking)
{
    grouping_free(ranking->grouping);
    g_ptr_array_unref(ranking->ranks);
    g_free(ranking->by_owner);
    g_free(ranking);
}

const Group *ranking_group(const Ranking *ranking, const Rank *rank)
{
    return grouping_get(ranking->grouping, ranking->grouping->by.count - 1, rank->owner);
}
