#include "cli/diff/comparison.h"

#include <math.h>
#include <stdio.h>

#include "cli/destination.h"
#include "cli/spelling.h"
#include "report/report.h"

enum {
    PAGE_ROWS = 200,
    PAGE_POINTS = 512
};

double growth(uint64_t before, uint64_t after)
{
    return before == after ? 0 : 100 * ((double)after / (double)before - 1);
}

static void set_growth(json_t *row, const char *key, uint64_t before, uint64_t after)
{
    json_object_set_new(row, key,
                        before || !after ? json_real(growth(before, after)) : json_null());
}

static const char *level_of(const Comparison *comparison)
{
    return comparison->plan->config.caches[comparison->plan->cache].name;
}

static const char *unit_of(const Comparison *comparison)
{
    return comparison->courses[0]->counts_instructions ? "instructions" : "accesses";
}

static bool knows_noise(const Comparison *comparison)
{
    return comparison->courses[0]->counts_instructions;
}

static char *spell_conclusion(const Comparison *comparison)
{
    const Spread *a = &comparison->total.rows[0]->misses, *b = &comparison->total.rows[1]->misses;
    const char *level = level_of(comparison);
    double recorded = growth(a->recorded, b->recorded), median = growth(a->median, b->median);
    if (!knows_noise(comparison))
        return g_strdup(
            "Only traces from 'gleipnir record' can tell a change from placement noise.");
    if (comparison->total.is_built_in)
        return g_strdup_printf("B is %s, beyond placement noise: %+.1f%% %s misses. With the sizes "
                               "that they have in %c, the globals clash.",
                               verdict_names[comparison->total.verdict], recorded, level,
                               recorded < 0 ? 'A' : 'B');
    if (verdict_is_real(comparison->total.verdict))
        return g_strdup_printf("B is %s, beyond placement noise: %+.1f%% %s misses at the median.",
                               verdict_names[comparison->total.verdict], median, level);
    if (comparison->changes->len &&
        verdict_is_real(g_array_index(comparison->changes, RowChange, 0).verdict))
        return g_strdup_printf("The total of %s misses shows no real change, but some rows do.",
                               level);
    if (fabs(recorded) < 1)
        return g_strdup_printf("No real change in %s misses.", level);
    return g_strdup_printf(
        "No real change: the %+.1f%% in %s misses comes from where the data lie. "
        "See 'gleipnir bias'.",
        recorded, level);
}

static void set_side(json_t *row, const char *key, unsigned side, json_t *value)
{
    g_autofree char *full = g_strconcat(key, side ? "_b" : "_a", NULL);
    json_object_set_new(row, full, value);
}

static json_t *count_json(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *row_for_programs(const Comparison *comparison, const RowChange *change)
{
    const RunRow *const *rows = change->rows;
    json_t *row = json_object();
    set_text(row, "level", level_of(comparison));
    set_text(row, "name", rows[1]->name ? rows[1]->name : rows[0]->name);
    set_text(row, "verdict", verdict_names[change->verdict]);
    for (unsigned side = 0; side < 2; side++) {
        const Spread *misses = &rows[side]->misses;
        bool is_known = knows_noise(comparison);
        set_side(row, "name", side, table_text(rows[side]->name));
        set_side(row, "source", side, table_text(rows[side]->source));
        set_side(row, "accesses", side, count_json(rows[side]->accesses));
        set_side(row, "misses", side, count_json(misses->recorded));
        set_side(row, "median", side, is_known ? count_json(misses->median) : json_null());
        set_side(row, "low", side, is_known ? count_json(misses->usual_low) : json_null());
        set_side(row, "high", side, is_known ? count_json(misses->usual_high) : json_null());
    }
    return row;
}

static char *spell_name(const RowChange *change)
{
    const char *a = change->rows[0]->name, *b = change->rows[1]->name;
    if (!a || !b)
        return g_strdup_printf("%s (only in %s)", a ? a : b, a ? "A" : "B");
    return strcmp(a, b) ? g_strdup_printf("%s -> %s", a, b) : g_strdup(a);
}

static void set_range(json_t *row, const char *key, const Spread *misses)
{
    g_autofree char *low = spell_grouped(misses->usual_low),
                    *high = spell_grouped(misses->usual_high);
    json_object_set_new(row, key, json_sprintf(strcmp(low, high) ? "%s to %s" : "%s", low, high));
}

static json_t *row_for_people(const Comparison *comparison, const RowChange *change)
{
    const Spread *a = &change->rows[0]->misses, *b = &change->rows[1]->misses;
    g_autofree char *name = spell_name(change);
    json_t *row = json_object();
    set_text(row, trait_names[comparison->by], name);
    set_count(row, "A", a->recorded);
    set_count(row, "B", b->recorded);
    set_growth(row, "change_%", a->recorded, b->recorded);
    if (knows_noise(comparison)) {
        set_text(row, "verdict", verdict_names[change->verdict]);
        set_range(row, "A_placed_anew", a);
        set_range(row, "B_placed_anew", b);
    }
    return row;
}

/* The total comes first. Rows without a miss would only crowd a screen. */
static json_t *rows_table(const Comparison *comparison, uint64_t limit, bool is_for_people)
{
    json_t *(*make)(const Comparison *, const RowChange *) =
        is_for_people ? row_for_people : row_for_programs;
    json_t *rows = json_pack("[o]", make(comparison, &comparison->total));
    for (unsigned i = 0; comparison->by != BY_TOTAL && i < MIN(comparison->changes->len, limit);
         i++) {
        const RowChange *change = &g_array_index(comparison->changes, RowChange, i);
        if (!is_for_people || change->verdict != VERDICT_SAME || change->rows[0]->misses.recorded)
            json_array_append_new(rows, make(comparison, change));
    }
    return rows;
}

static json_t *partings_table(const Comparison *comparison, bool is_for_people)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < comparison->partings->len; i++) {
        const Parting *parting = &g_array_index(comparison->partings, Parting, i);
        const uint64_t *from = parting->from.times, *to = parting->to.times;
        json_t *row = add_row(rows);
        set_count(row, is_for_people ? "at_in_A" : "start_a", from[0]);
        set_count(row, is_for_people ? "at_in_B" : "start_b", from[1]);
        set_count(row, is_for_people ? "A_takes" : "length_a", to[0] - from[0]);
        set_count(row, is_for_people ? "B_takes" : "length_b", to[1] - from[1]);
        set_count(row, is_for_people ? "A_misses" : "misses_a", parting->misses[0]);
        set_count(row, is_for_people ? "B_misses" : "misses_b", parting->misses[1]);
        set_text(row, "function", parting->function);
        set_text(row, "after_mark", parting->mark);
    }
    return rows;
}

static void print_for_people(const Comparison *comparison)
{
    for (unsigned side = 0; side < 2; side++) {
        g_autofree char *name = spell_printable(comparison->names[side], "");
        g_autofree char *time = spell_grouped(comparison->courses[side]->time);
        printf("%c: %s, %s %s\n", 'A' + side, name, time, unit_of(comparison));
    }
    g_autofree char *conclusion = spell_conclusion(comparison);
    printf("\n%s\n\n%s misses", conclusion, level_of(comparison));
    printf(knows_noise(comparison) ? " as recorded, and their usual range over %u placements:\n"
                                   : ":\n",
           comparison->plan->count);
    json_auto_t *rows = rows_table(comparison, comparison->limit, true);
    table_print_rows(TABLE_FOR_PEOPLE, rows, true);
    if (comparison->limit < comparison->changes->len &&
        verdict_is_real(g_array_index(comparison->changes, RowChange, comparison->limit).verdict))
        puts("More rows have really changed; --limit=0 lists all.");

    json_auto_t *partings = partings_table(comparison, true);
    if (json_array_size(partings))
        printf("\nWhere the runs part, in %s:\n", unit_of(comparison));
    else
        puts("\nThe runs keep in step from start to end.");
    table_print_rows(TABLE_FOR_PEOPLE, partings, true);
}

static json_t *facts_of(const Comparison *comparison, uint64_t limit)
{
    g_autofree char *conclusion = spell_conclusion(comparison);
    json_t *facts = json_object();
    for (unsigned side = 0; side < 2; side++) {
        set_side(facts, "trace", side, table_text(comparison->names[side]));
        set_side(facts, "length", side, count_json(comparison->courses[side]->time));
    }
    set_text(facts, "unit", unit_of(comparison));
    set_text(facts, "by", trait_names[comparison->by]);
    set_text(facts, "verdict", verdict_names[comparison->total.verdict]);
    set_text(facts, "conclusion", conclusion);
    set_count(facts, "placements", knows_noise(comparison) ? comparison->plan->count : 0);
    set_count(facts, "mark_anchors", comparison->alignment->mark_anchors);
    set_count(facts, "call_anchors", comparison->alignment->call_anchors);
    json_object_set_new(facts, "rows", rows_table(comparison, limit, false));
    json_object_set_new(facts, "partings", partings_table(comparison, false));
    return facts;
}

void comparison_print(const Comparison *comparison, TableFormat format)
{
    if (format == TABLE_FOR_PEOPLE) {
        print_for_people(comparison);
        return;
    }
    json_auto_t *facts = facts_of(comparison, comparison->limit);
    table_print_rows(format, format == TABLE_CSV ? json_object_get(facts, "rows") : facts, true);
}

static json_t *misses_over_time(const Course *course)
{
    json_t *misses = json_array();
    double width = (double)course->time / PAGE_POINTS;
    for (unsigned i = 0; i < PAGE_POINTS; i++)
        json_array_append_new(misses,
                              json_real(course_count(course, COUNT_OF_MISSES, (i + 1) * width) -
                                        course_count(course, COUNT_OF_MISSES, i * width)));
    return misses;
}

static json_t *thinned_path(const Alignment *alignment)
{
    json_t *path = json_array();
    uint64_t next = 0;
    for (unsigned i = 0; i < alignment->path->len; i++) {
        const uint64_t *times = g_array_index(alignment->path, Moment, i).times;
        if (times[0] + times[1] < next && i + 1 < alignment->path->len)
            continue;
        json_array_append_new(path, json_pack("[oo]", count_json(times[0]), count_json(times[1])));
        next = times[0] + times[1] + alignment->step;
    }
    return path;
}

bool comparison_write_page(const Comparison *comparison, const char *path)
{
    Output *output = destination_open(path);
    if (!output)
        return false;
    json_auto_t *facts = facts_of(comparison, PAGE_ROWS);
    json_object_set_new(facts, "path", thinned_path(comparison->alignment));
    json_object_set_new(facts, "misses",
                        json_pack("[oo]", misses_over_time(comparison->courses[0]),
                                  misses_over_time(comparison->courses[1])));
    report_write_comparison(facts, &comparison->plan->config.caches[comparison->plan->cache],
                            output);
    return destination_close(output);
}
