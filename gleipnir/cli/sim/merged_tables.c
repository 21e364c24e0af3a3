#include "cli/sim/merged_tables.h"

#include <math.h>

#include "cli/spelling.h"

static const char *noun_of(const Merge *merge)
{
    return merge->roster->job.size ? "rank" : "trace";
}

static json_t *name_of_share(const Merge *merge, unsigned number)
{
    const Attendee *attendee = merge_share(merge, number)->attendee;
    return attendee->place.size ? json_integer(attendee->place.rank) : table_text(attendee->path);
}

static void set_share(const Merge *merge, json_t *row, const char *extreme, json_t *name)
{
    g_autofree char *column = g_strconcat(extreme, "_", noun_of(merge), NULL);
    json_object_set_new(row, column, name);
}

/* A fraction is printed with six digits, which would round a large mean past the greatest. */
static json_t *mean_of(const Merge *merge, const Spread *spread)
{
    double mean = (double)spread->sum / merge->shares->len;
    return mean < 1e5 ? json_real(mean) : json_integer(llround(mean));
}

/* NULL gives empty columns. */
static void set_spread(const Merge *merge, json_t *row, const Spread *spread)
{
    json_object_set_new(row, "least",
                        spread ? json_integer((json_int_t)spread->least) : json_null());
    set_share(merge, row, "least",
              spread ? name_of_share(merge, spread->least_share) : json_null());
    json_object_set_new(row, "mean", spread ? mean_of(merge, spread) : json_null());
    json_object_set_new(row, "greatest",
                        spread ? json_integer((json_int_t)spread->greatest) : json_null());
    set_share(merge, row, "greatest",
              spread ? name_of_share(merge, spread->greatest_share) : json_null());
}

static const Spread *spread_of(const Entry *entry, unsigned cache)
{
    return entry->is_rest || !entry->of_cache[cache] ? NULL : &entry->of_cache[cache]->spread;
}

static json_t *rows_for_programs(const Merge *merge, MergedTable table)
{
    json_t *rows = json_array();
    for (unsigned cache = 0; cache < merge->config->count; cache++) {
        for (unsigned i = 0; i < merge->entries[table]->len; i++) {
            const Entry *entry = merge->entries[table]->pdata[i];
            if (!entry->of_cache[cache])
                continue;
            set_spread(merge, entry->of_cache[cache]->row, spread_of(entry, cache));
            json_array_append(rows, entry->of_cache[cache]->row);
        }
    }
    return rows;
}

static json_t *shares_for_programs(const Merge *merge)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < merge->shares->len; i++) {
        const Share *share = merge_share(merge, i);
        json_t *row = add_row(rows);
        set_text(row, "trace", share->attendee->path);
        if (merge->roster->job.size) {
            set_count(row, "rank", share->attendee->place.rank);
            set_text(row, "host", share->attendee->place.host);
        }
        set_count(row, "instructions", share->instructions);
        json_t *misses = json_object();
        for (unsigned cache = 0; cache < merge->config->count; cache++)
            set_count(misses, merge->config->caches[cache].name, share->misses[cache]);
        json_object_set_new(row, "misses", misses);
    }
    return rows;
}

json_t *merged_facts(const Merge *merge)
{
    const Roster *roster = merge->roster;
    json_t *facts = json_object();
    if (roster->job.size) {
        set_text(facts, "job", roster->job.job);
        set_count(facts, "ranks", roster->job.size);
    }
    json_t *problems = json_array();
    for (unsigned i = 0; i < roster->problems->len; i++)
        json_array_append_new(problems, table_text(roster->problems->pdata[i]));
    json_object_set_new(facts, "problems", problems);
    g_autofree char *configuration = spell_configuration(merge->config);
    set_text(facts, "configuration", configuration);
    set_count(facts, "instructions", merge->instructions.sum);
    json_object_set_new(facts, "traces", shares_for_programs(merge));
    json_object_set_new(facts, "levels", rows_for_programs(merge, MERGED_LEVELS));
    if (merge->sim->estimates_cycles)
        json_object_set_new(facts, "estimate",
                            json_pack("{so}", "stack", rows_for_programs(merge, MERGED_STACK)));
    json_object_set_new(facts, "rows", rows_for_programs(merge, MERGED_ROWS));
    return facts;
}

/* Its rank, or else its place on the command line. */
static unsigned number_of_share(const Merge *merge, unsigned share)
{
    const Attendee *attendee = merge_share(merge, share)->attendee;
    return attendee->place.size ? attendee->place.rank : attendee->index + 1;
}

static void set_spread_for_people(const Merge *merge, json_t *row, const Spread *given)
{
    /* A space tells the two columns of one heading apart. */
    g_autofree char *noun_again = g_strconcat(" ", noun_of(merge), NULL);
    const char *columns[] = {"least", noun_of(merge), "mean", "greatest", noun_again};
    Spread spread = given ? *given : (Spread){0};
    uint64_t counts[] = {spread.least, number_of_share(merge, spread.least_share),
                         llround((double)spread.sum / merge->shares->len), spread.greatest,
                         number_of_share(merge, spread.greatest_share)};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        json_object_set_new(row, columns[i],
                            given ? json_integer((json_int_t)counts[i]) : json_null());
}

static const char *text_in(const Cell *cell, const char *column)
{
    return json_string_value(json_object_get(cell->row, column));
}

static void set_without_folder(const Merge *merge, json_t *row, const char *column,
                               const char *line)
{
    /* Code without a line goes by its function in brackets, which may be (operator/). */
    const char *slash = line && *line != '(' ? strrchr(line, '/') : NULL;
    set_name(&merge->sim->view, row, column, slash ? slash + 1 : line);
}

static void set_main_cause(const Merge *merge, json_t *row, const Cell *cell)
{
    Counts counts = {0};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        counts.causes[cause] = cell_cause(cell, cause);
    Cause cause = main_cause(&counts);
    if (merge->sim->watches & WATCH_CAUSES)
        set_text(row, "main_cause", cause < CAUSE_COUNT ? cause_names[cause] : NULL);
}

static json_t *levels_for_people(const Merge *merge)
{
    json_t *rows = json_array();
    for (unsigned cache = 0; cache < merge->config->count; cache++) {
        const Cell *cell = NULL;
        for (unsigned i = 0; !cell; i++)
            cell = ((Entry *)merge->entries[MERGED_LEVELS]->pdata[i])->of_cache[cache];
        json_t *row = add_row(rows);
        set_text(row, "level", merge->config->caches[cache].name);
        set_text(row, "geometry", text_in(cell, "geometry"));
        set_count(row, "accesses", cell_accesses(cell));
        set_count(row, "misses", cell_measure(cell));
        if (merge->sim->changes)
            set_count(row, "misses_before", cell_count(cell, "misses_before"));
        set_ratio(row, "miss %", 100 * cell_measure(cell), cell_accesses(cell));
        set_spread_for_people(merge, row, &cell->spread);
        set_main_cause(merge, row, cell);
    }
    return rows;
}

static void set_names(const Merge *merge, json_t *row, const Entry *entry)
{
    const View *view = &merge->sim->view;
    Cell *const *cell = entry->of_cache;
    while (!*cell)
        cell++;
    const char *first = text_in(*cell, "name");
    set_name(view, row, trait_names[view->by.traits[0]], first);
    for (unsigned n = 1; n < view->by.count; n++) {
        const char *column = trait_names[view->by.traits[n]];
        const char *name = text_in(*cell, column);
        set_name(view, row, column, strcmp(name, first) == 0 ? "" : name);
    }
}

static json_t *misses_for_people(const Merge *merge)
{
    const GPtrArray *entries = merge->entries[MERGED_ROWS];
    uint64_t total = 0;
    for (unsigned i = 0; i < merge->shares->len; i++)
        total += merge_share(merge, i)->misses[merge->cache];
    g_autofree char *misses =
        g_strconcat(merge->config->caches[merge->cache].name, " misses", NULL);
    json_t *rows = json_array();
    for (unsigned i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        const Cell *cell = entry->of_cache[merge->cache];
        json_t *row = add_row(rows);
        set_names(merge, row, entry);
        if (merge->sim->estimates_cycles)
            set_count(row, "stall_cycles", entry_stalls(entry));
        set_count(row, "accesses", cell_accesses(cell));
        set_count(row, misses, cell_measure(cell));
        set_ratio(row, "share %", 100 * cell_measure(cell), total);
        set_spread_for_people(merge, row, spread_of(entry, merge->cache));
        if (merge->sim->watches & WATCH_LINE_USE)
            json_object_set(row, "line used %",
                            cell ? json_object_get(cell->row, "percent_of_line_used")
                                 : json_null());
        set_main_cause(merge, row, cell);
        if (merge->sim->view.by.traits[0] != BY_LINE)
            set_without_folder(merge, row, "worst_line", cell ? text_in(cell, "worst_line") : NULL);
    }
    return rows;
}

/* For a table with few columns: all but the level. */
static json_t *all_for_people(const Merge *merge, MergedTable table)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < merge->entries[table]->len; i++) {
        const Cell *cell = ((Entry *)merge->entries[table]->pdata[i])->of_cache[merge->cache];
        json_t *row = add_row(rows);
        const char *column;
        json_t *value;
        json_object_foreach(cell->row, column, value)
        {
            if (!json_is_string(value))
                json_object_set(row, column, value);
            else if (g_str_has_suffix(column, trait_names[BY_LINE]))
                set_without_folder(merge, row, column, json_string_value(value));
            else if (strcmp(column, "level") != 0)
                set_name(&merge->sim->view, row, column, json_string_value(value));
        }
        set_spread_for_people(merge, row, &cell->spread);
    }
    return rows;
}

static void print_heading(const Merge *merge)
{
    const JobPlace *job = &merge->roster->job;
    unsigned count = merge->shares->len;
    unsigned whole = job->size ? job->size : merge->roster->attendees->len;
    print("%s", merge->sim->printed ? "\n" : "");
    if (count < whole)
        print("%u of ", count);
    print("%u %ss merged", whole, noun_of(merge));
    const Spread *spread = &merge->instructions;
    if (spread->sum) {
        g_autofree char *sum = spell_grouped(spread->sum);
        g_autofree char *least = spell_grouped(spread->least);
        g_autofree char *greatest = spell_grouped(spread->greatest);
        print(": %s instructions, from %s in %s %u to %s in %s %u", sum, least, noun_of(merge),
              number_of_share(merge, spread->least_share), greatest, noun_of(merge),
              number_of_share(merge, spread->greatest_share));
    }
    print("\nCounts are sums. Least, mean and greatest are the misses of one %s.\n",
          job->size ? "rank" : "trace; the first is trace 1");
}

static void print_for_people(const Merge *merge)
{
    const Sim *sim = merge->sim;
    print_heading(merge);
    print_section(levels_for_people(merge));
    if (sim->estimates_cycles) {
        print("\nAn estimate from a model, summed over the %ss.\n", noun_of(merge));
        print_section(all_for_people(merge, MERGED_STACK));
    }
    if (sim->show == SHOW_CYCLES || (sim->show == SHOW_MISSES && is_only_total(sim->view.by)))
        return;
    if (!merge->entries[MERGED_ROWS]->len)
        print_no_rows(sim, &merge->config->caches[merge->cache]);
    print_section(sim->show == SHOW_MISSES ? misses_for_people(merge)
                                           : all_for_people(merge, MERGED_ROWS));
    print_section(all_for_people(merge, MERGED_SHARING));
}

void print_merged(const Merge *merge)
{
    const Sim *sim = merge->sim;
    if (sim->format == TABLE_FOR_PEOPLE) {
        print_for_people(merge);
    } else if (sim->format == TABLE_JSON) {
        json_auto_t *facts = merged_facts(merge);
        table_print_facts(TABLE_JSON, facts, !sim->printed);
    } else {
        json_auto_t *rows = rows_for_programs(merge, MERGED_ROWS);
        print_csv(sim, merge->config, NULL, rows);
    }
}
