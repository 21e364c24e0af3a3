/* Accesses and misses: of each level, and of each variable, function and so on. */
#include <inttypes.h>

#include "cache/geometry.h"
#include "cli/sim/tables.h"
#include "cli/spelling.h"

enum {
    WIDEST_NAME = 44,
    WIDEST_PATH = 90
};

const char *const cause_columns[CAUSE_COUNT] = {"compulsory", "capacity", "conflict",
                                                "true_sharing", "false_sharing"};

static void set_cut_text(json_t *row, const char *key, const char *text, long widest)
{
    set_text(row, key, text);
    const char *whole = json_string_value(json_object_get(row, key));
    long length = whole ? g_utf8_strlen(whole, -1) : 0;
    if (length <= widest)
        return;
    g_autofree char *start = g_utf8_substring(whole, 0, widest / 3);
    const char *end = g_utf8_offset_to_pointer(whole, length - (widest - widest / 3 - 3));
    json_object_set_new(row, key, json_sprintf("%s...%s", start, end));
}

void set_name(const View *view, json_t *row, const char *key, const char *name)
{
    long widest = g_str_has_suffix(key, trait_names[BY_PATH]) ? WIDEST_PATH : WIDEST_NAME;
    set_cut_text(row, key, name, view->is_for_people ? widest : LONG_MAX);
}

void set_source(const View *view, json_t *row, const char *key, SourceLine source)
{
    const Tables *tables = view->owners->tables;
    g_autofree char *text = spell_source_line(tables, source);
    g_autofree char *whole =
        g_strdup_printf("%s:%u", tables_string(tables, source.file), source.line);
    set_text(row, key, text && !view->is_for_people ? whole : text);
}

static bool has_causes(const View *view, const CacheConfig *cache)
{
    return view->simulation->watches & WATCH_CAUSES && cache_holds(cache, false) && !cache->is_tlb;
}

static void set_causes(const View *view, json_t *row, const CacheConfig *cache,
                       const Counts *counts)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        bool is_sharing = cause >= CAUSE_TRUE_SHARING;
        bool is_watched = view->simulation->watches & WATCH_CAUSES;
        if (is_sharing ? view->is_for_people && !view->has_several_cores : !is_watched)
            continue;
        if (is_sharing ? !cache->is_tlb : has_causes(view, cache))
            set_count(row, cause_columns[cause], counts->causes[cause]);
        else
            set_text(row, cause_columns[cause], NULL);
    }
}

static void set_line_use(const View *view, json_t *row, const Counts *counts)
{
    if (view->simulation->watches & WATCH_LINE_USE)
        set_ratio(row, view->is_for_people ? "line used %" : "percent_of_line_used",
                  100 * counts->used_bytes, counts->fetched_bytes);
    if (view->simulation->watches & WATCH_LINE_USE && view->is_for_merging) {
        set_count(row, "used_bytes", counts->used_bytes);
        set_count(row, "fetched_bytes", counts->fetched_bytes);
    }
}

static void set_sum(const View *view, json_t *row, const CacheConfig *cache, const Sum *sum)
{
    set_count(row, "reads", sum->all.accesses - sum->writes);
    set_count(row, "writes", sum->writes);
    set_count(row, "read_misses", sum->all.misses - sum->write_misses);
    set_count(row, "write_misses", sum->write_misses);
    set_causes(view, row, cache, &sum->all);
    set_count(row, "write_backs", sum->all.write_backs);
    set_count(row, "prefetches", sum->all.prefetches);
    set_line_use(view, row, &sum->all);
    if (view->simulation->cpi)
        set_count(row, "stall_cycles", sum->stall_cycles);
}

static json_t *size_of(const CacheConfig *cache)
{
    if (cache->is_tlb)
        return json_sprintf("%" PRIu64 " pages", cache->size / cache->line);
    g_autofree char *size = spell_size(cache->size, SIZE_IN_WORDS);
    return json_string(size);
}

static void set_change(const View *view, json_t *row, unsigned cache, uint64_t misses)
{
    if (!view->unchanged)
        return;
    uint64_t before = sum_total(view->unchanged, view->owners, cache).all.misses;
    set_count(row, "misses_before", before);
    if (view->is_for_people)
        json_object_set_new(row, "change %",
                            before ? json_real(100.0 * (double)misses / (double)before - 100)
                                   : json_null());
}

json_t *levels_table(const View *view)
{
    const HierarchyConfig *config = &view->simulation->config;
    json_t *table = json_array();
    for (unsigned i = 0; i < config->count; i++) {
        const CacheConfig *cache = &config->caches[i];
        Sum sum = sum_total(view->simulation, view->owners, i);
        json_t *row = add_row(table);
        set_text(row, "level", cache->name);
        if (!view->is_for_people) {
            g_autofree char *geometry = geometry_spell(cache);
            set_text(row, "geometry", geometry);
            set_sum(view, row, cache, &sum);
            set_change(view, row, i, sum.all.misses);
            continue;
        }
        json_object_set_new(row, "size", size_of(cache));
        set_count(row, "ways", cache->ways);
        set_count(row, "accesses", sum.all.accesses);
        set_count(row, "misses", sum.all.misses);
        set_change(view, row, i, sum.all.misses);
        set_ratio(row, "miss %", 100 * sum.all.misses, sum.all.accesses);
        set_causes(view, row, cache, &sum.all);
    }
    return table;
}

typedef struct {
    const View *view;
    Grouping *grouping;
    unsigned others; /* how many the row after the limit stands for */
} Listing;

static uint64_t stalls_of(const View *view, const SumRow *row)
{
    uint64_t cycles = 0;
    for (unsigned cache = 0; cache < view->simulation->config.count; cache++)
        cycles += row->of_cache[cache].stall_cycles;
    return cycles;
}

static Standing standing_of(const void *row, void *listing)
{
    const View *view = ((const Listing *)listing)->view;
    const Counts *counts = &((const SumRow *)row)->of_cache[view->cache].all;
    Standing standing = {.accesses = (double)counts->accesses,
                         .misses = (double)counts->misses,
                         .stalls = (double)stalls_of(view, row)};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        standing.causes[cause] = (double)counts->causes[cause];
    return standing;
}

static int compare_names(const void *one, const void *other, void *listing)
{
    return grouping_compare_names(((Listing *)listing)->grouping, ((const SumRow *)one)->owner,
                                  ((const SumRow *)other)->owner);
}

static void add_sums(void *sum, const void *row, void *listing)
{
    const View *view = ((const Listing *)listing)->view;
    for (unsigned cache = 0; cache < view->simulation->config.count; cache++)
        sum_add(&((SumRow *)sum)->of_cache[cache], &((const SumRow *)row)->of_cache[cache]);
}

void set_row_names(const View *view, json_t *row, Grouping *grouping, uint32_t owner,
                   const char *instead)
{
    const char *first = instead ? instead : grouping_get(grouping, 0, owner)->name;
    for (unsigned n = 0; n < view->by.count; n++) {
        const char *name = instead ? "" : grouping_get(grouping, n, owner)->name;
        /* Outside any struct, the field is the variable again. */
        if (view->is_for_people && strcmp(name, first) == 0)
            name = "";
        set_name(view, row, n || view->is_for_people ? trait_names[view->by.traits[n]] : "name",
                 n ? name : first);
    }
}

static void set_names(const Listing *listing, json_t *row, const SumRow *sums, bool is_rest)
{
    g_autofree char *rest = is_rest ? spell_others(listing->others) : NULL;
    set_row_names(listing->view, row, listing->grouping, sums->owner, rest);
}

static void set_worst_line(const View *view, json_t *row, const SumRow *sums)
{
    const Owners *owners = view->owners;
    const Owner *worst = &owners->rows[sums->worst_owner];
    const Instruction *code = owner_instruction(owners, worst);
    set_source(view, row, "worst_line", sums->worst_misses ? code->source : (SourceLine){0});
    if (view->is_for_people && sums->worst_misses && !code->source.line)
        set_name(
            view, row, "worst_line",
            function_name(owners->tables, owners->tables->steps.rows[worst->step].instruction));
}

static void list_for_people(const Listing *listing, const GPtrArray *rows, json_t *table)
{
    const View *view = listing->view;
    const HierarchyConfig *config = &view->simulation->config;
    const CacheConfig *ranking = &config->caches[view->cache];
    uint64_t total = sum_total(view->simulation, view->owners, view->cache).all.misses;
    for (unsigned i = 0; i < rows->len; i++) {
        const SumRow *sums = rows->pdata[i];
        const Counts *counts = &sums->of_cache[view->cache].all;
        json_t *row = add_row(table);
        set_names(listing, row, sums, i == view->limit);
        if (view->simulation->cpi)
            set_count(row, "stall_cycles", stalls_of(view, sums));
        set_count(row, "accesses", counts->accesses);
        for (unsigned cache = view->cache; cache < config->count; cache++) {
            if (config->caches[cache].is_tlb != ranking->is_tlb ||
                (cache != view->cache &&
                 !cache_holds(&config->caches[cache], ranking->holds == HOLDS_CODE)))
                continue;
            g_autofree char *key = g_strconcat(config->caches[cache].name, " misses", NULL);
            set_count(row, key, sums->of_cache[cache].all.misses);
            if (cache == view->cache && !view->simulation->cpi)
                set_ratio(row, "share %", 100 * counts->misses, total);
        }
        set_line_use(view, row, counts);
        Cause cause = main_cause(counts);
        if (has_causes(view, ranking))
            set_text(row, "main_cause", cause < CAUSE_COUNT ? cause_names[cause] : NULL);
        if (view->by.traits[0] != BY_LINE)
            set_worst_line(view, row, sums);
    }
}

static void list_by_level(const Listing *listing, const GPtrArray *rows, json_t *table)
{
    const View *view = listing->view;
    const HierarchyConfig *config = &view->simulation->config;
    for (unsigned cache = 0; cache < config->count; cache++) {
        for (unsigned i = 0; i < rows->len; i++) {
            const SumRow *sums = rows->pdata[i];
            const Sum *sum = &sums->of_cache[cache];
            if (!is_only_total(view->by) && memcmp(sum, &(Sum){0}, sizeof *sum) == 0)
                continue;
            json_t *row = add_row(table);
            set_text(row, "level", config->caches[cache].name);
            set_names(listing, row, sums, i == view->limit);
            set_sum(view, row, &config->caches[cache], sum);
            SourceLine source = grouping_get(listing->grouping, 0, sums->owner)->source;
            set_source(view, row, "source", i == view->limit ? (SourceLine){0} : source);
            set_worst_line(view, row, sums);
        }
    }
}

json_t *misses_table(const View *view)
{
    g_autoptr(Grouping) grouping = grouping_new(view->owners, view->by);
    g_autoptr(GPtrArray) rows = sum_rows(view->simulation, grouping, view->cache);
    Listing listing = {.view = view, .grouping = grouping};
    RowKind kind = {standing_of, compare_names, add_sums, &listing};
    if (view->is_for_people)
        drop_idle_rows(rows, &kind, view->sort);
    order_rows(rows, &kind, view->sort);
    listing.others = limit_rows(rows, &kind, view->limit);
    if (listing.others)
        ((SumRow *)rows->pdata[view->limit])->worst_misses = 0;
    json_t *table = json_array();
    (view->is_for_people ? list_for_people : list_by_level)(&listing, rows, table);
    return table;
}
