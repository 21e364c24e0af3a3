#include "cli/study.h"

#include "analysis/fanout.h"
#include "cli/cache_options.h"
#include "cli/schedule_options.h"

StudyPlan study_plan(void)
{
    g_autoptr(GArray) configurations = cache_configurations();
    if (configurations->len > 1)
        fail_usage("give each cache once; only 'gleipnir sim' takes several configurations");
    return (StudyPlan){.config = g_array_index(configurations, HierarchyConfig, 0),
                       .schedule = schedule_choice()};
}

unsigned study_flags(void)
{
    return stream_reader_flags(&(StreamOptions){.fetch_bytes = FETCH_EACH_INSTRUCTION});
}

/* Frees the schedule. */
static bool end_schedule(Schedule *schedule, const Trace *trace)
{
    g_autoptr(GError) error = NULL;
    if (!schedule_check(schedule, &error))
        say("%s: %s", trace->name, error->message);
    schedule_free(schedule);
    return !error;
}

Study *study_new(Trace *trace, const StudyPlan *plan)
{
    g_autoptr(Study) study = g_new0(Study, 1);
    study->advice = g_ptr_array_new();
    study->no_advice = "Nothing is worth changing.";
    study->simulation = simulation_new(
        &plan->config, WATCH_CAUSES | WATCH_EVICTIONS | WATCH_LINE_USE, plan->observer);
    Schedule *schedule = schedule_new(&plan->schedule, &study->simulation->stage);
    g_autoptr(Fanout) first = fanout_new();
    fanout_add(first, schedule_stage(schedule));
    if (plan->beside)
        fanout_add(first, plan->beside);
    StreamOptions options = {.details = DETAIL_FIELD | plan->details, .with_offsets = true};
    stream_suit(&options, &plan->config, !plan->beside && !plan->observer);
    study->stream = trace_stream(trace, &options, &first->stage);
    study->owners = stream_owners(study->stream);
    study->threads = schedule_threads(schedule);
    study->cores = schedule_cores(schedule);
    return end_schedule(schedule, trace) ? g_steal_pointer(&study) : NULL;
}

void study_free(Study *study)
{
    g_ptr_array_unref(study->advice);
    simulation_free(study->simulation);
    stream_free(study->stream);
    g_free(study);
}
