#include "analysis/sampling/rows.h"

#include "analysis/keys.h"

static SampledRow *row_new(const SampledRows *rows)
{
    return g_malloc0(sizeof(SampledRow) + rows->estimates->config->count * sizeof(SampledLevel));
}

static void add_up(const SampledRows *rows, SampledRow *sum, const SampledRow *more)
{
    sum->stalls.value += more->stalls.value;
    for (unsigned cache = 0; cache < rows->estimates->config->count; cache++) {
        for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
            sum->levels[cache].accesses[kind] += more->levels[cache].accesses[kind];
            sum->levels[cache].misses[kind] += more->levels[cache].misses[kind];
        }
    }
}

static void group_owners(SampledRows *rows)
{
    Grouping *grouping = rows->grouping;
    g_autoptr(GHashTable) numbers = keys_new();
    for (uint32_t owner = 0; owner < grouping->owners->count; owner++) {
        Key key = {0};
        for (unsigned n = 0; n < grouping->by.count; n++)
            key.words[n] = groups_of(grouping->groups[n], owner);
        rows->of_owner[owner] = keys_number(numbers, &key);
        if (rows->of_owner[owner] < rows->rows->len)
            continue;
        SampledRow *row = row_new(rows);
        *row = (SampledRow){.owner = owner, .number = rows->rows->len};
        g_ptr_array_add(rows->rows, row);
    }
}

/* From those that enter the hierarchy, which the first level holds so far, and the misses. */
static void pass_accesses_down(const HierarchyConfig *config, SampledRow *row)
{
    for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
        double reaching[2] = {row->levels->accesses[kind], row->levels->accesses[kind]};
        for (unsigned i = 0; i < config->count; i++) {
            const CacheConfig *cache = &config->caches[i];
            SampledLevel *level = &row->levels[i];
            bool holds = cache_holds(cache, kind == REFERENCE_FETCH);
            level->accesses[kind] = holds ? reaching[cache->is_tlb] : 0;
            bool writes = kind == REFERENCE_WRITE || kind == REFERENCE_MODIFY;
            if (holds && !(writes && cache->writes_through))
                reaching[cache->is_tlb] = level->misses[kind];
        }
    }
}

static void add_values(SampledRows *rows)
{
    const Estimates *estimates = rows->estimates;
    const Owners *owners = rows->grouping->owners;
    SampledRow **all = (SampledRow **)rows->rows->pdata;
    g_autofree double *accesses =
        expansion_by_owner(estimates->expansion, &(Formula){{[MEASURE_ACCESSES] = 1}});
    Formula formula = estimates_formula(estimates, QUANTITY_STALLS);
    g_autofree double *stalls = expansion_by_owner(estimates->expansion, &formula);
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        all[rows->of_owner[owner]]->levels->accesses[owners->rows[owner].kind] += accesses[owner];
        all[rows->of_owner[owner]]->stalls.value += stalls[owner];
    }
    for (unsigned cache = 0; cache < estimates->config->count; cache++) {
        formula = estimates_formula(estimates, cache);
        g_autofree double *misses = expansion_by_owner(estimates->expansion, &formula);
        for (uint32_t owner = 0; owner < owners->count; owner++)
            all[rows->of_owner[owner]]->levels[cache].misses[owners->rows[owner].kind] +=
                misses[owner];
    }
    for (uint32_t i = 0; i < rows->rows->len; i++) {
        pass_accesses_down(estimates->config, all[i]);
        add_up(rows, rows->total, all[i]);
    }
}

static void add_rest(SampledRows *rows)
{
    const Estimates *estimates = rows->estimates;
    const HierarchyConfig *config = estimates->config;
    SampledRow *rest = rows->rest;
    memcpy(rest->levels->accesses, estimates->unseen, sizeof estimates->unseen);
    rest->stalls = estimates_rest(estimates, QUANTITY_STALLS, rows->total->stalls.value);
    for (unsigned cache = 0; cache < config->count; cache++) {
        SampledLevel *level = &rest->levels[cache];
        level->figure =
            estimates_rest(estimates, cache, sum_of_kinds(rows->total->levels[cache].misses));
        bool is_for_code = config->caches[cache].holds == HOLDS_CODE;
        level->misses[is_for_code ? REFERENCE_FETCH : REFERENCE_READ] = level->figure.value;
    }
    pass_accesses_down(config, rest);
    add_up(rows, rows->total, rest);
    for (unsigned cache = 0; cache < config->count; cache++)
        rows->total->levels[cache].figure = estimates_total(estimates, cache);
    if (estimates->expansion->sampler->cpi)
        rows->total->stalls = estimates_total(estimates, QUANTITY_STALLS);
}

SampledRows *sampled_rows_new(const Estimates *estimates, Traits by)
{
    const Owners *owners = estimates->expansion->owners;
    SampledRows *rows = g_new(SampledRows, 1);
    *rows = (SampledRows){.estimates = estimates,
                          .grouping = grouping_new(owners, by),
                          .rows = g_ptr_array_new_with_free_func(g_free),
                          .of_owner = g_new(uint32_t, owners->count)};
    rows->rest = row_new(rows);
    rows->total = row_new(rows);
    group_owners(rows);
    add_values(rows);
    add_rest(rows);
    return rows;
}

void sampled_rows_free(SampledRows *rows)
{
    grouping_free(rows->grouping);
    g_ptr_array_unref(rows->rows);
    g_free(rows->of_owner);
    g_free(rows->rest);
    g_free(rows->total);
    g_free(rows);
}

/* Numbers the rows that stay by their places. */
static void cut_rows(SampledRows *rows, uint32_t shown)
{
    SampledRow **all = (SampledRow **)rows->rows->pdata;
    g_autofree uint32_t *places = g_new(uint32_t, rows->rows->len);
    for (uint32_t i = 0; i < rows->rows->len; i++) {
        all[i]->number = places[all[i]->number] = MIN(i, shown);
        if (i > shown)
            add_up(rows, all[shown], all[i]);
    }
    for (uint32_t owner = 0; owner < rows->grouping->owners->count; owner++)
        rows->of_owner[owner] = places[rows->of_owner[owner]];
    rows->others = rows->rows->len - shown;
    g_ptr_array_set_size(rows->rows, (int)MIN(rows->rows->len, shown + 1));
}

void sampled_rows_finish(SampledRows *rows, uint64_t limit)
{
    const Estimates *estimates = rows->estimates;
    cut_rows(rows, MIN(limit, rows->rows->len));
    SampledRow **all = (SampledRow **)rows->rows->pdata;
    RowMap map = {rows->of_owner, rows->rows->len};
    bool of_code = false;
    for (unsigned n = 0; n < rows->grouping->by.count; n++)
        of_code |=
            rows->grouping->by.traits[n] == BY_FUNCTION || rows->grouping->by.traits[n] == BY_LINE;
    for (unsigned cache = 0; cache < estimates->config->count && map.count; cache++) {
        g_autofree Figure *figures = estimates_rows(estimates, cache, map, of_code);
        for (uint32_t i = 0; i < map.count; i++)
            all[i]->levels[cache].figure = figures[i];
    }
    if (!estimates->expansion->sampler->cpi || !map.count)
        return;
    g_autofree Figure *stalls = estimates_rows(estimates, QUANTITY_STALLS, map, of_code);
    for (uint32_t i = 0; i < map.count; i++)
        all[i]->stalls = stalls[i];
}
