#include "cli/sim/merge.h"

static const char *const table_keys[MERGED_TABLE_COUNT] = {"levels", "rows", "stack", "sharing"};

/* A table has one of these, or else the first two. */
static const char *const measures[] = {"read_misses", "write_misses",    "misses",
                                       "evictions",   "conflict_misses", "estimated_cycles"};

json_t *merge_part(const Sim *sim, const View *given_view)
{
    View view = *given_view;
    view.is_for_people = false;
    view.is_for_merging = true;
    view.limit = UINT64_MAX;
    json_t *part = json_object();
    set_count(part, "instructions", view.owners->source->instructions);
    json_object_set_new(part, "has_several_cores", json_boolean(view.has_several_cores));
    json_object_set_new(part, table_keys[MERGED_LEVELS], levels_table(&view));
    json_object_set_new(part, table_keys[MERGED_ROWS], chosen_table(sim, &view));
    if (sim->estimates_cycles)
        json_object_set_new(part, table_keys[MERGED_STACK], cycles_table(&view));
    if (sim->is_overview && sim->format == TABLE_FOR_PEOPLE) {
        view.by = OVERVIEW_SHARING_TRAITS;
        json_object_set_new(part, table_keys[MERGED_SHARING], sharing_table(&view));
    }
    return part;
}

static void spread_note(Spread *spread, unsigned share, uint64_t count)
{
    if (!share || count < spread->least) {
        spread->least = count;
        spread->least_share = share;
    }
    if (count > spread->greatest) {
        spread->greatest = count;
        spread->greatest_share = share;
    }
}

/* Settles the shares before this one. */
static void spread_advance(Spread *spread, unsigned share)
{
    if (share == spread->share)
        return;
    spread_note(spread, spread->share, spread->pending);
    if (share > spread->share + 1)
        spread_note(spread, spread->share + 1, 0);
    spread->share = share;
    spread->pending = 0;
}

static void spread_add(Spread *spread, unsigned share, uint64_t count)
{
    spread_advance(spread, share);
    spread->pending += count;
    spread->sum += count;
}

static uint64_t count_in(const json_t *row, const char *column)
{
    return json_integer_value(json_object_get(row, column));
}

uint64_t cell_count(const Cell *cell, const char *column)
{
    return cell ? count_in(cell->row, column) : 0;
}

uint64_t cell_accesses(const Cell *cell)
{
    return cell_count(cell, "reads") + cell_count(cell, "writes");
}

uint64_t cell_cause(const Cell *cell, Cause cause)
{
    return cell_count(cell, cause_columns[cause]);
}

uint64_t entry_stalls(const Entry *entry)
{
    uint64_t cycles = 0;
    for (unsigned cache = 0; cache < MAX_CACHES; cache++)
        cycles += cell_count(entry->of_cache[cache], "stall_cycles");
    return cycles;
}

static void entry_free(void *data)
{
    Entry *entry = data;
    for (unsigned cache = 0; cache < MAX_CACHES; cache++) {
        if (entry->of_cache[cache])
            json_decref(entry->of_cache[cache]->row);
        g_free(entry->of_cache[cache]);
    }
    g_free(entry->key);
    g_free(entry);
}

Merge *merge_new(const Sim *sim, const Roster *roster, const HierarchyConfig *config,
                 unsigned cache)
{
    Merge *merge = g_new(Merge, 1);
    *merge = (Merge){.sim = sim,
                     .roster = roster,
                     .config = config,
                     .cache = cache,
                     .shares = g_array_new(FALSE, FALSE, sizeof(Share))};
    for (MergedTable table = 0; table < MERGED_TABLE_COUNT; table++) {
        merge->entries[table] = g_ptr_array_new_with_free_func(entry_free);
        merge->by_key[table] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    return merge;
}

void merge_free(Merge *merge)
{
    for (MergedTable table = 0; table < MERGED_TABLE_COUNT; table++) {
        g_hash_table_unref(merge->by_key[table]);
        g_ptr_array_unref(merge->entries[table]);
    }
    g_array_unref(merge->shares);
    g_free(merge);
}

static bool is_name(const char *column, const json_t *value)
{
    if (!json_is_string(value))
        return strcmp(column, "set") == 0;
    return strcmp(column, "level") != 0 && strcmp(column, "worst_line") != 0;
}

static Entry *entry_for(Merge *merge, MergedTable table, json_t *row)
{
    g_autoptr(GString) key = g_string_new(NULL);
    const char *column;
    json_t *value;
    json_object_foreach(row, column, value)
    {
        if (!is_name(column, value))
            continue;
        if (json_is_string(value))
            g_string_append_c(g_string_append(key, json_string_value(value)), '\n');
        else
            g_string_append_printf(key, "%" JSON_INTEGER_FORMAT "\n", json_integer_value(value));
    }
    Entry *entry = g_hash_table_lookup(merge->by_key[table], key->str);
    if (entry)
        return entry;
    entry = g_new0(Entry, 1);
    entry->key = g_strdup(key->str);
    g_ptr_array_add(merge->entries[table], entry);
    g_hash_table_insert(merge->by_key[table], entry->key, entry);
    return entry;
}

static unsigned cache_of(const Merge *merge, const json_t *row)
{
    const char *level = json_string_value(json_object_get(row, "level"));
    for (unsigned cache = 0; cache < merge->config->count; cache++)
        if (g_strcmp0(level, merge->config->caches[cache].name) == 0)
            return cache;
    return merge->cache;
}

static Cell *add_counts(Entry *entry, unsigned cache, json_t *row)
{
    Cell *cell = entry->of_cache[cache];
    if (!cell) {
        entry->of_cache[cache] = cell = g_new0(Cell, 1);
        cell->row = json_incref(row);
        return cell;
    }
    const char *column;
    json_t *sum;
    json_object_foreach(cell->row, column, sum)
    {
        if (json_is_integer(sum) && !is_name(column, sum))
            json_integer_set(sum, json_integer_value(sum) + (json_int_t)count_in(row, column));
    }
    return cell;
}

static void add_row_of(Merge *merge, MergedTable table, json_t *row)
{
    uint64_t measure = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        measure += count_in(row, measures[i]);
    unsigned share = merge->shares->len - 1;
    unsigned cache = cache_of(merge, row);
    Cell *cell = add_counts(entry_for(merge, table, row), cache, row);
    spread_add(&cell->spread, share, measure);
    json_t *line = json_object_get(row, "worst_line");
    if (line && measure > cell->spread.greatest)
        json_object_set(cell->row, "worst_line", line);
    if (table == MERGED_LEVELS)
        g_array_index(merge->shares, Share, share).misses[cache] += measure;
}

void merge_add(Merge *merge, const Attendee *attendee, json_t *part)
{
    GArray *shares = merge->shares;
    if (!shares->len || !attendee->place.size ||
        merge_share(merge, shares->len - 1)->attendee->place.rank != attendee->place.rank)
        g_array_append_vals(shares, &(Share){.attendee = attendee}, 1);
    uint64_t instructions = count_in(part, "instructions");
    Share *share = &g_array_index(shares, Share, shares->len - 1);
    share->instructions += instructions;
    if (instructions > share->its_instructions) {
        share->attendee = attendee;
        share->its_instructions = instructions;
    }
    spread_add(&merge->instructions, shares->len - 1, instructions);
    merge->has_several_cores |= json_is_true(json_object_get(part, "has_several_cores"));
    for (MergedTable table = 0; table < MERGED_TABLE_COUNT; table++) {
        json_t *rows = json_object_get(part, table_keys[table]);
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_row_of(merge, table, json_array_get(rows, i));
    }
}

static Standing standing_of(const void *entry, void *merge)
{
    const Cell *cell = ((const Entry *)entry)->of_cache[((const Merge *)merge)->cache];
    Standing standing = {.accesses = (double)cell_accesses(cell),
                         .misses = (double)cell_measure(cell),
                         .stalls = (double)entry_stalls(entry)};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        standing.causes[cause] = (double)cell_cause(cell, cause);
    return standing;
}

static int compare_keys(const void *one, const void *other, void *unused)
{
    (void)unused;
    return strverscmp(((const Entry *)one)->key, ((const Entry *)other)->key);
}

static void add_entry(void *sum, const void *entry, void *unused)
{
    (void)unused;
    for (unsigned cache = 0; cache < MAX_CACHES; cache++) {
        const Cell *cell = ((const Entry *)entry)->of_cache[cache];
        if (cell)
            add_counts(sum, cache, cell->row)->spread.sum += cell->spread.sum;
    }
}

static void forget_names(json_t *row, const char *instead)
{
    const char *column;
    json_t *value;
    json_object_foreach(row, column, value)
    {
        if (json_is_string(value) && strcmp(column, "level") != 0)
            json_string_set(value, "");
    }
    set_text(row, "name", instead);
    set_text(row, "source", NULL);
    set_text(row, "worst_line", NULL);
}

static void arrange_misses(GPtrArray *entries, const RowKind *kind, const View *view)
{
    if (view->is_for_people)
        drop_idle_rows(entries, kind, view->sort);
    order_rows(entries, kind, view->sort);
    unsigned others = limit_rows(entries, kind, view->limit);
    if (!others)
        return;
    Entry *rest = entries->pdata[view->limit];
    rest->is_rest = true;
    g_autofree char *name = spell_others(others);
    for (unsigned cache = 0; cache < MAX_CACHES; cache++)
        if (rest->of_cache[cache])
            forget_names(rest->of_cache[cache]->row, name);
}

static void keep_greatest(GPtrArray *entries, const RowKind *kind, uint64_t limit)
{
    order_rows(entries, kind, SORT_MISSES);
    g_ptr_array_set_size(entries, (int)MIN(entries->len, limit));
}

static void settle(Merge *merge, Entry *entry)
{
    for (unsigned cache = 0; cache < MAX_CACHES; cache++) {
        Cell *cell = entry->of_cache[cache];
        if (!cell)
            continue;
        spread_advance(&cell->spread, merge->shares->len);
        if (json_object_get(cell->row, "cpi"))
            set_ratio(cell->row, "cpi", cell->spread.sum, merge->instructions.sum);
        if (json_object_get(cell->row, "used_bytes"))
            set_ratio(cell->row, "percent_of_line_used", 100 * cell_count(cell, "used_bytes"),
                      cell_count(cell, "fetched_bytes"));
        json_object_del(cell->row, "used_bytes");
        json_object_del(cell->row, "fetched_bytes");
    }
}

void merge_finish(Merge *merge)
{
    const Sim *sim = merge->sim;
    RowKind kind = {standing_of, compare_keys, add_entry, merge};
    if (sim->show == SHOW_MISSES)
        arrange_misses(merge->entries[MERGED_ROWS], &kind, &sim->view);
    else if (sim->show != SHOW_CYCLES)
        keep_greatest(merge->entries[MERGED_ROWS], &kind, sim->view.limit);
    keep_greatest(merge->entries[MERGED_SHARING], &kind, OVERVIEW_SHARING_ROWS);
    spread_advance(&merge->instructions, merge->shares->len);
    for (MergedTable table = 0; table < MERGED_TABLE_COUNT; table++)
        for (unsigned i = 0; i < merge->entries[table]->len; i++)
            settle(merge, merge->entries[table]->pdata[i]);
}
