#include "cli/sim/results.h"

#include "cache/geometry.h"
#include "cli/spelling.h"

char *spell_configuration(const HierarchyConfig *config)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < config->count; i++) {
        g_autofree char *geometry = geometry_spell(&config->caches[i]);
        g_string_append_printf(text, "%s%s=%s", i ? " " : "", config->caches[i].name, geometry);
    }
    return g_string_free(text, FALSE);
}

json_t *chosen_table(const Sim *sim, const View *view)
{
    switch (sim->show) {
    case SHOW_MISSES:
        return misses_table(view);
    case SHOW_CYCLES:
        return cycles_table(view);
    case SHOW_SHARING:
        return sharing_table(view);
    case SHOW_SETS:
        return sets_table(view, (const Sets *)view->simulation->observer);
    default:
        return evictions_table(view, sim->show == SHOW_EVICTIONS ? PAIR_EVICTION : PAIR_CONFLICT);
    }
}

void print_section(json_t *rows)
{
    if (json_array_size(rows))
        print("\n");
    table_print_rows(TABLE_FOR_PEOPLE, rows, true);
    json_decref(rows);
}

void print_no_rows(const Sim *sim, const CacheConfig *cache)
{
    print("\n%s has no %s.\n", cache->name,
          sim->show == SHOW_SETS ? "accesses" : show_names[sim->show]);
}

static void print_for_people(const Sim *sim, const View *view, const Trace *trace,
                             const Schedule *schedule)
{
    g_autofree char *name = spell_printable(trace->name, "");
    g_autofree char *instructions = spell_grouped(view->owners->source->instructions);
    print("%s%s", sim->printed ? "\n" : "", name);
    if (view->owners->source->instructions)
        print(": %s instructions", instructions);
    if (schedule_threads(schedule) > 1)
        print(", %u threads on %u core%s", schedule_threads(schedule), schedule_cores(schedule),
              view->has_several_cores ? "s" : "");
    g_autofree char *configuration = spell_configuration(&view->simulation->config);
    print(sim->configurations->len > 1 ? "\n%s\n" : "\n", configuration);

    print_section(levels_table(view));
    if (sim->estimates_cycles) {
        g_autofree char *estimate = spell_estimate(view);
        print("\n%s\n", estimate);
        print_section(cycles_table(view));
    }
    if (sim->show == SHOW_CYCLES)
        return;
    if (!is_only_total(view->by) || sim->show != SHOW_MISSES) {
        json_t *rows = chosen_table(sim, view);
        if (!json_array_size(rows))
            print_no_rows(sim, &view->simulation->config.caches[view->cache]);
        print_section(rows);
    }
    if (sim->is_overview) {
        View sharing = *view;
        sharing.by = OVERVIEW_SHARING_TRAITS;
        sharing.limit = OVERVIEW_SHARING_ROWS;
        print_section(sharing_table(&sharing));
    }
}

void print_csv(const Sim *sim, const HierarchyConfig *config, const Trace *trace, json_t *rows)
{
    g_autofree char *configuration = spell_configuration(config);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (trace && sim->has_several_traces)
            set_text(json_array_get(rows, i), "trace", trace->name);
        if (sim->configurations->len > 1)
            set_text(json_array_get(rows, i), "configuration", configuration);
    }
    table_print_rows(TABLE_CSV, rows, !sim->printed);
}

static bool print_for_programs(const Sim *sim, const View *view, const Trace *trace,
                               const Schedule *schedule)
{
    json_auto_t *rows = chosen_table(sim, view);
    if (sim->format == TABLE_CSV) {
        print_csv(sim, &view->simulation->config, trace, rows);
        return json_array_size(rows);
    }
    g_autofree char *configuration = spell_configuration(&view->simulation->config);
    json_auto_t *result = json_object();
    set_text(result, "trace", trace->name);
    set_text(result, "configuration", configuration);
    set_count(result, "instructions", view->owners->source->instructions);
    set_count(result, "threads", schedule_threads(schedule));
    set_count(result, "cores", schedule_cores(schedule));
    json_object_set_new(result, "levels", levels_table(view));
    if (sim->estimates_cycles)
        json_object_set_new(result, "estimate", estimate_facts(view, &sim->processor));
    json_object_set(result, "rows", rows);
    table_print_facts(TABLE_JSON, result, !sim->printed);
    return true;
}

bool print_result(const Sim *sim, const View *view, const Trace *trace, const Schedule *schedule)
{
    if (!view->is_for_people)
        return print_for_programs(sim, view, trace, schedule);
    print_for_people(sim, view, trace, schedule);
    return true;
}
