/* gleipnir diff: compares two runs, and says which changes exceed the noise of placement. */
#include <math.h>

#include "analysis/diff/kinship.h"
#include "analysis/simulation.h"
#include "cli/cache_options.h"
#include "cli/destination.h"
#include "cli/diff/comparison.h"
#include "cli/schedule_options.h"

enum {
    SCREEN_ROWS = 12
};

static struct {
    char *by, *limit, *fail_above, *output;
    gboolean force;
} given;

static const GOptionEntry options[] = {
    {"by", 0, 0, G_OPTION_ARG_FILENAME, &given.by,
     "Rows by total, variable, field, type, function or line [variable]", "WHAT"},
    {"limit", 0, 0, G_OPTION_ARG_FILENAME, &given.limit,
     "Rows to list; 0 is all [a screenful; in CSV and JSON, all]", "N"},
    {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &given.fail_above,
     "End with status 1 if B really has more misses than A, by more than this", "PERCENT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output, "Also write an HTML report", "FILE"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &given.force, "Compare even what seem unrelated programs",
     NULL},
    {0},
};

typedef struct {
    char **paths;
    PlacingPlan plan;
    TableFormat format;
    Trait by;
    uint64_t limit;
    double most_growth;
    Trace *traces[2];
} Diff;

typedef struct {
    Course *courses[2];
    Placing *placings[2];
    GArray *rows[2];
    GArray *totals[2];
} Runs;

static void runs_deinit(Runs *runs)
{
    for (unsigned side = 0; side < 2; side++) {
        g_clear_pointer(&runs->courses[side], course_free);
        g_clear_pointer(&runs->placings[side], placing_free);
        g_clear_pointer(&runs->rows[side], g_array_unref);
        g_clear_pointer(&runs->totals[side], g_array_unref);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runs, runs_deinit)

static bool is_recorded(const Trace *trace)
{
    return reader_source(trace->reader)->has_typed_variables;
}

static bool read_first(const Diff *diff, Runs *runs, unsigned side)
{
    Trace *trace = diff->traces[side];
    Course *course = runs->courses[side] = course_new(diff->plan.cache, is_recorded(trace));
    HierarchyConfig config = caches_down_to(&diff->plan.config, diff->plan.cache);
    Simulation *simulation = simulation_new(&config, 0, &course->stage);
    runs->placings[side] = placing_new(trace, &diff->plan, &simulation->stage);
    simulation_free(simulation);
    if (!runs->placings[side])
        return false;
    trace_say_what_it_lacks(trace, stream_owners(runs->placings[side]->first), 0);
    if (trace->is_damaged)
        say("%s is not whole, so a comparison would mislead", trace->name);
    else if (!course->time && stream_owners(runs->placings[side]->first)->count)
        say("%s holds no accesses to data", trace->name);
    return course->time && !trace->is_damaged;
}

static bool count_rows(const Diff *diff, Runs *runs, unsigned side)
{
    const Placing *placing = runs->placings[side];
    g_auto(Replayed) replayed = {0};
    if (!placing_replay(placing, diff->traces[side], placing->placements, &replayed))
        return false;
    const Owners *owners = stream_owners(replayed.stream);
    unsigned count = placing->placements->len - 1;
    runs->rows[side] = run_rows_new(owners, diff->by, replayed.replays, count);
    runs->totals[side] = run_rows_new(owners, BY_TOTAL, replayed.replays, count);
    return true;
}

static bool stays_within_bound(const Diff *diff, const RowChange *total)
{
    double grown = growth(judged_misses(total, 0), judged_misses(total, 1));
    if ((total->verdict != VERDICT_WORSE && total->verdict != VERDICT_UNKNOWN) ||
        grown <= diff->most_growth)
        return true;
    say("%s has %.1f%% more %s misses than %s, which is above --fail-above=%s",
        diff->traces[1]->name, grown, diff->plan.config.caches[diff->plan.cache].name,
        diff->traces[0]->name, given.fail_above);
    return false;
}

static bool tell(const Diff *diff, const Runs *runs)
{
    bool knows_noise = is_recorded(diff->traces[0]);
    Basis basis = knows_noise ? BASIS_PLACEMENTS : BASIS_COUNTS_ALONE;
    if (knows_noise && runs_resize_globals(stream_owners(runs->placings[0]->first),
                                           stream_owners(runs->placings[1]->first)))
        basis = BASIS_RESIZED_GLOBALS;
    g_autoptr(GArray) changes = row_changes_new(runs->rows, basis);
    g_autoptr(GArray) totals = row_changes_new(runs->totals, basis);
    g_auto(Alignment) alignment = alignment_new(runs->courses);
    bool heeds_misses =
        !knows_noise || verdict_is_real(g_array_index(changes, RowChange, 0).verdict);
    g_autoptr(GArray) partings = partings_new(runs->courses, &alignment, heeds_misses);
    Comparison comparison = {.names = {diff->traces[0]->name, diff->traces[1]->name},
                             .plan = &diff->plan,
                             .by = diff->by,
                             .limit = diff->limit,
                             .total = g_array_index(totals, RowChange, 0),
                             .changes = changes,
                             .courses = runs->courses,
                             .alignment = &alignment,
                             .partings = partings};
    if (g_strcmp0(given.output, "-") != 0)
        comparison_print(&comparison, diff->format);
    return (!given.output || comparison_write_page(&comparison, given.output)) &&
           stays_within_bound(diff, &comparison.total);
}

static bool compare(Trace *second, void *data)
{
    Diff *diff = data;
    const Trace *first = diff->traces[0];
    diff->traces[1] = second;
    if (is_recorded(first) != is_recorded(second)) {
        say("only %s is from 'gleipnir record'; record both runs alike",
            diff->traces[is_recorded(second)]->name);
        return false;
    }
    g_auto(Runs) runs = {0};
    if (!read_first(diff, &runs, 0) || !read_first(diff, &runs, 1))
        return false;
    if (!given.force && !runs_are_related(stream_owners(runs.placings[0]->first),
                                          stream_owners(runs.placings[1]->first))) {
        say("%s and %s are of unrelated programs: they share too few functions and variables to be "
            "compared. --force compares them anyway",
            first->name, second->name);
        return false;
    }
    return count_rows(diff, &runs, 0) && count_rows(diff, &runs, 1) && tell(diff, &runs);
}

static int visit(Diff *diff, unsigned side, TraceVisitor visitor)
{
    return traces_visit(&(Arguments){.paths = (char *[]){diff->paths[side], NULL}},
                        placing_flags(&diff->plan, true), visitor, diff);
}

static bool open_second(Trace *first, void *data)
{
    ((Diff *)data)->traces[0] = first;
    return visit(data, 1, compare) == EXIT_SUCCESS;
}

static int run_diff(const Arguments *arguments)
{
    if (arguments->program || g_strv_length(arguments->paths) != 2)
        fail_usage("give two traces, as 'gleipnir record -o FILE -- PROGRAM' makes them");
    if (strcmp(arguments->paths[0], "-") == 0 && strcmp(arguments->paths[1], "-") == 0)
        fail_usage("only one trace can come from standard input");
    const char *traits[BY_LINE + 2] = {0};
    memcpy(traits, trait_names, (BY_LINE + 1) * sizeof *traits);
    Diff diff = {.paths = arguments->paths,
                 .plan = placing_plan(),
                 .format = table_format(),
                 .by = given.by ? parse_choice("--by", given.by, traits) : BY_VARIABLE,
                 .most_growth =
                     given.fail_above ? parse_percent("--fail-above", given.fail_above) : INFINITY};
    diff.plan.details = trait_details(diff.by);
    if (given.limit)
        diff.limit = parse_count("--limit", given.limit);
    else if (diff.format == TABLE_FOR_PEOPLE)
        diff.limit = SCREEN_ROWS;
    diff.limit = diff.limit ? diff.limit : UINT64_MAX;
    if (given.output)
        destination_protect(given.output, arguments->paths);
    return visit(&diff, 0, open_second);
}

const Command diff_command = {
    .name = "diff",
    .summary = "Compare two runs, and say which changes exceed the noise of placement",
    .operands = "A B",
    .details = "A and B are traces of two versions or runs of one program; - is standard input.",
    .options = {options, placing_options, table_options, cache_options, schedule_options},
    .run = run_diff,
};
