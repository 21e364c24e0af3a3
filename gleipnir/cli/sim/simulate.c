#include "cli/sim/simulate.h"

#include "analysis/fanout.h"
#include "analysis/relay.h"
#include "analysis/what_if/remap.h"
#include "cli/sim/callgrind.h"
#include "cli/sim/merge.h"
#include "cli/sim/sampled.h"

/* What one configuration needs. All but the simulation may be NULL. */
typedef struct {
    Simulation *simulation;
    Sets *sets;
    Remap *remap;
    Simulation *unchanged;
    Stage *cpi_relay;
} Model;

static Simulation *simulation_for(const Sim *sim, const HierarchyConfig *config, unsigned watches,
                                  Stage *observer)
{
    Cpi *cpi = sim->estimates_cycles ? cpi_new(config, &sim->processor) : NULL;
    Simulation *simulation = simulation_new(config, watches, cpi ? cpi_stage(cpi) : observer);
    simulation->cpi = cpi;
    return simulation;
}

static Model model_new(const Sim *sim, const HierarchyConfig *config, Fanout *all)
{
    Model model = {0};
    if (sim->show == SHOW_SETS)
        model.sets = sets_new(config, ranking_cache(config), sim->view.by.traits[0]);
    model.simulation =
        simulation_for(sim, config, sim->watches, model.sets ? &model.sets->stage : NULL);
    /* The estimate takes as long as the caches do, so it is worth a thread if they need just one.
     */
    if (sim->estimates_cycles && !sim->changes && sim->configurations->len == 1)
        model.simulation->observer = model.cpi_relay = relay_new(model.simulation->observer);
    if (!model.simulation->observer && !sim->changes && sim->configurations->len == 1)
        model.simulation->lower = lower_levels_new(model.simulation->hierarchy);
    if (sim->changes)
        model.remap = remap_new(sim->changes, config->caches[first_data_cache(config)].line,
                                &model.simulation->stage);
    fanout_add(all, model.remap ? remap_stage(model.remap) : &model.simulation->stage);
    if (sim->changes && sim->format != TABLE_CSV) {
        model.unchanged = simulation_for(sim, config, 0, NULL);
        fanout_add(all, &model.unchanged->stage);
    }
    return model;
}

static void model_clear(void *data)
{
    Model *model = data;
    g_clear_pointer(&model->cpi_relay, relay_free);
    simulation_free(model->simulation);
    g_clear_pointer(&model->sets, sets_free);
    g_clear_pointer(&model->remap, remap_free);
    g_clear_pointer(&model->unchanged, simulation_free);
}

static bool print_results(Sim *sim, const Trace *trace, const Owners *owners, const GArray *models,
                          const Schedule *schedule)
{
    const Model *model = (const Model *)models->data;
    g_autoptr(GError) error = NULL;
    trace_say_what_it_lacks(trace, owners, sim->stream.details);
    if (!schedule_check(schedule, &error) || (model->remap && !remap_check(model->remap, &error))) {
        say("%s: %s", trace->name, error->message);
        return false;
    }
    for (unsigned i = 0; i < models->len; i++) {
        View view = sim->view;
        view.simulation = model[i].simulation;
        view.unchanged = model[i].unchanged;
        view.owners = owners;
        view.cache = ranking_cache(&view.simulation->config);
        view.has_several_cores = schedule_cores(schedule) > 1;
        if (sim->parts)
            json_array_append_new(sim->parts, merge_part(sim, &view));
        else
            sim->printed += print_result(sim, &view, trace, schedule);
    }
    return !sim->callgrind_path || callgrind_write(sim->callgrind_path, model->simulation, owners);
}

bool sim_visit(Trace *trace, void *data)
{
    Sim *sim = data;
    if (sim->changes && !reader_source(trace->reader)->has_typed_variables) {
        say("%s: --what-if needs the types and offsets of a trace from 'gleipnir record'",
            trace->name);
        return false;
    }
    g_autoptr(GError) error = NULL;
    if (sim->estimates_cycles && !cpi_check(reader_source(trace->reader), &error)) {
        say("%s: %s", trace->name, error->message);
        return false;
    }
    Sampling sampling = sample_trace(sim, trace, ranking_cache);
    if (sampling != SAMPLING_DECLINED)
        return sampling == SAMPLING_DONE;
    g_autoptr(GArray) models = g_array_new(FALSE, FALSE, sizeof(Model));
    g_array_set_clear_func(models, model_clear);
    g_autoptr(Fanout) all = fanout_new();
    for (unsigned i = sim->first_configuration; i < sim->end_configuration; i++) {
        Model model = model_new(sim, &g_array_index(sim->configurations, HierarchyConfig, i), all);
        g_array_append_val(models, model);
    }
    fanout_spread(all);
    Schedule *schedule = schedule_new(&sim->schedule, &all->stage);
    StreamOptions options = sim->stream;
    options.is_stage_light = schedule_is_light(schedule);
    g_autoptr(Stream) stream = trace_stream(trace, &options, schedule_stage(schedule));
    const Owners *owners = stream_owners(stream);
    schedule_add_repeats(schedule, owners->repeats, owners->count);
    bool is_done = print_results(sim, trace, owners, models, schedule);
    schedule_free(schedule);
    return is_done;
}
