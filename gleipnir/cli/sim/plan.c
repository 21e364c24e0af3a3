#include "cli/sim/plan.h"

#include "analysis/what_if/change.h"
#include "cli/cache_options.h"
#include "cli/cpi_options.h"
#include "cli/destination.h"
#include "cli/schedule_options.h"
#include "cli/sim/callgrind.h"
#include "cli/sim/sampled.h"

enum {
    OVERVIEW_ROWS = 10,
    SCREEN_ROWS = 20
};

const char *const show_names[] = {"misses", "evictions", "conflicts", "sharing",
                                  "sets",   "cycles",    NULL};

static const Traits sharing_traits = {{BY_VARIABLE, BY_FIELD, BY_LINE}, 3};

static struct {
    char *by, *show, *level, *sort, *limit, *callgrind;
    char **what_if;
    gboolean causes, line_use, cpi, each;
} given;

const GOptionEntry sim_options[] = {
    {"by", 0, 0, G_OPTION_ARG_FILENAME, &given.by,
     "Rows by total, variable, field, type, function, line, thread or path", "WHAT[,WHAT]"},
    {"show", 0, 0, G_OPTION_ARG_FILENAME, &given.show,
     "misses, evictions, conflicts, sharing, sets or cycles [misses]", "TABLE"},
    {"causes", 0, 0, G_OPTION_ARG_NONE, &given.causes,
     "With --by, tell compulsory, capacity and conflict misses apart", NULL},
    {"line-use", 0, 0, G_OPTION_ARG_NONE, &given.line_use,
     "Add the share of each fetched line that was used", NULL},
    {"cpi", 0, 0, G_OPTION_ARG_NONE, &given.cpi,
     "Estimate the cycles per instruction, and rank the rows by stall cycles", NULL},
    {"level", 0, 0, G_OPTION_ARG_FILENAME, &given.level, "The cache that ranks the rows [D1]",
     "NAME"},
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &given.sort,
     "misses, accesses, rate, name, stalls, or a cause [misses]", "KEY"},
    {"limit", 0, 0, G_OPTION_ARG_FILENAME, &given.limit,
     "Rows to list; 0 is all [a screenful; in CSV and JSON, all]", "N"},
    {"each", 0, 0, G_OPTION_ARG_NONE, &given.each,
     "Print each trace apart, instead of merging them by name", NULL},
    {"what-if", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.what_if,
     "Move data first, as in reorder:STRUCT=MEMBER,... or pad-rows:ARRAY=BYTES", "CHANGE"},
    {"callgrind", 0, 0, G_OPTION_ARG_FILENAME, &given.callgrind,
     "Also write a profile for KCachegrind", "FILE"},
    {0},
};

static Traits parse_traits(Show show)
{
    if (!given.by && show == SHOW_SHARING)
        return sharing_traits;
    if (!given.by)
        return (Traits){{BY_VARIABLE, BY_FIELD}, show == SHOW_MISSES ? 2 : 1};
    g_auto(GStrv) words = g_strsplit(given.by, ",", 0);
    Traits by = {.count = g_strv_length(words)};
    unsigned most = show == SHOW_SETS ? 1 : MAX_TRAITS;
    if (!by.count || by.count > most)
        fail_usage("--by takes from 1 to %u words here, not '%s'", most, given.by);
    for (unsigned n = 0; n < by.count; n++)
        by.traits[n] = parse_choice("--by", g_strstrip(words[n]), trait_names);
    return by;
}

unsigned ranking_cache(const HierarchyConfig *config)
{
    return cache_choice(config, given.level);
}

static unsigned choose_watches(const Sim *sim)
{
    bool needs_causes = given.causes || sim->is_overview || sim->show == SHOW_CONFLICTS ||
                        sim->view.sort >= SORT_FIRST_CAUSE;
    bool needs_evictions = sim->show == SHOW_EVICTIONS || sim->show == SHOW_CONFLICTS;
    return (needs_causes ? WATCH_CAUSES : 0) | (needs_evictions ? WATCH_EVICTIONS : 0) |
           (given.line_use ? WATCH_LINE_USE : 0);
}

static void check_configuration(Sim *sim, const HierarchyConfig *config)
{
    const CacheConfig *cache = &config->caches[ranking_cache(config)];
    if (sim->show > SHOW_MISSES && sim->show < SHOW_SETS &&
        (cache->is_tlb || !cache_holds(cache, false)))
        fail_usage("--show=%s needs a --level that caches data, not %s", given.show, cache->name);
    stream_suit(&sim->stream, config, sim->show != SHOW_SETS || !cache_holds(cache, true));
}

static void plan_changes(Sim *sim)
{
    g_autofree char *text = g_strjoinv(";", given.what_if);
    g_autoptr(GError) error = NULL;
    sim->changes = changes_parse(text, &error);
    if (!sim->changes)
        fail_usage("--what-if: %s", error->message);
    sim->stream.details |= DETAIL_FIELD;
    sim->stream.with_offsets = true;
}

static void plan_estimate(Sim *sim)
{
    sim->estimates_cycles = given.cpi || cpi_options_are_given() || sim->show == SHOW_CYCLES ||
                            sim->view.sort == SORT_STALLS;
    if (!sim->estimates_cycles)
        return;
    if (sim->show == SHOW_SETS)
        fail_usage("--show=sets has no estimate of cycles; ask for them in two runs");
    if (!given.sort && !given.level)
        sim->view.sort = SORT_STALLS;
    sim->processor = cpi_choice();
    cpi_suit(&sim->stream);
}

Sim sim_plan(const Arguments *arguments)
{
    Sim sim = {.format = table_format(),
               .show = given.show ? parse_choice("--show", given.show, show_names) : SHOW_MISSES,
               .schedule = schedule_choice(),
               .configurations = cache_configurations(),
               .callgrind_path = given.callgrind,
               .has_several_traces = g_strv_length(arguments->paths) > 1};
    sim.merges = sim.has_several_traces && !given.each;
    sim.end_configuration = sim.configurations->len;
    sim.is_overview = !given.by && sim.show == SHOW_MISSES;
    View *view = &sim.view;
    view->is_for_people = sim.format == TABLE_FOR_PEOPLE;
    view->by = parse_traits(sim.show);
    view->sort = given.sort ? parse_choice("--sort", given.sort, sort_names) : SORT_MISSES;
    if (given.limit)
        view->limit = parse_count("--limit", given.limit);
    else if (view->is_for_people)
        view->limit = sim.is_overview ? OVERVIEW_ROWS : SCREEN_ROWS;
    view->limit = view->limit ? view->limit : UINT64_MAX;
    sim.watches = choose_watches(&sim);

    for (unsigned n = 0; n < view->by.count; n++)
        sim.stream.details |= trait_details(view->by.traits[n]);
    for (unsigned i = 0; i < sim.configurations->len; i++)
        check_configuration(&sim, &g_array_index(sim.configurations, HierarchyConfig, i));
    plan_estimate(&sim);
    sample_check_usage(&sim, given.causes || given.line_use || given.what_if || given.callgrind,
                       sim.merges);
    if (given.what_if)
        plan_changes(&sim);
    else if (sim.show != SHOW_SETS && !sim.estimates_cycles)
        stream_spare_data(&sim.stream, sim.configurations, sim.watches);
    schedule_spare_code(&sim.schedule, &sim.stream, sim.configurations);
    if (given.callgrind) {
        if (sim.configurations->len > 1 || sim.has_several_traces)
            fail_usage("--callgrind takes one trace and one configuration of caches");
        destination_protect(given.callgrind, arguments->paths);
        sim.stream.details |= CALLGRIND_DETAILS;
    }
    return sim;
}

Sim sim_plan_by_variable(const Arguments *arguments, uint64_t limit)
{
    given.by = (char *)trait_names[BY_VARIABLE];
    Sim sim = sim_plan(arguments);
    sim.view.limit = limit;
    return sim;
}

void sim_clear(Sim *sim)
{
    g_array_unref(sim->configurations);
    g_clear_pointer(&sim->changes, g_ptr_array_unref);
}
