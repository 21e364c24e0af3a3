#include "cli/study.h"

#include "analysis/advice/adviser.h"
#include "analysis/relay.h"
#include "cli/cache_options.h"
#include "cli/cpi_options.h"
#include "cli/schedule_options.h"

StudyPlan study_plan(void)
{
    g_autoptr(GArray) configurations = cache_configurations();
    if (configurations->len > 1)
        fail_usage("give each cache once; only 'gleipnir sim' takes several configurations");
    return (StudyPlan){.config = g_array_index(configurations, HierarchyConfig, 0),
                       .schedule = schedule_choice(),
                       .processor = cpi_choice()};
}

unsigned study_flags(void)
{
    return TRACE_TWICE |
           stream_reader_flags(&(StreamOptions){.fetch_bytes = FETCH_EACH_INSTRUCTION});
}

bool end_schedule(Schedule *schedule, const Trace *trace)
{
    g_autoptr(GError) error = NULL;
    if (!schedule_check(schedule, &error))
        say("%s: %s", trace->name, error->message);
    schedule_free(schedule);
    return !error;
}

static bool try_proposals(Study *study, Adviser *adviser, const Trace *trace, const StudyPlan *plan)
{
    StreamOptions options;
    Stage *trials = adviser_trials(adviser, &options);
    if (!trials) {
        study->advice = adviser_conclude(adviser, study->owners);
        return true;
    }
    Trace again = trace_again(trace, stream_reader_flags(&options));
    if (!again.reader)
        return false;
    Schedule *schedule = schedule_new(&plan->schedule, trials);
    Stream *stream = trace_stream(&again, &options, schedule_stage(schedule));
    study->advice = adviser_conclude(adviser, stream_owners(stream));
    stream_free(stream);
    gleipnir_close(again.reader);
    return end_schedule(schedule, trace);
}

static const char *why_no_advice(const Owners *owners)
{
    if (!owners->count)
        return "There is no advice, since the trace holds no accesses.";
    if (!owners->source->has_typed_variables)
        return "There is no advice, since only a trace from 'gleipnir record' has the types and "
               "offsets that it needs.";
    return "Nothing is worth changing: no change of layout that was tried saves both 3% of the "
           "wait for memory and 1% of the run.";
}

Study *study_new(Trace *trace, const StudyPlan *plan)
{
    g_autoptr(Study) study = g_new0(Study, 1);
    Cpi *cpi = cpi_check(reader_source(trace->reader), NULL)
                   ? cpi_new(&plan->config, &plan->processor)
                   : NULL;
    study->observers = fanout_new();
    /* The estimate takes as long as the caches do, and the reader leaves a processor half idle. */
    study->cpi_relay = cpi ? relay_new(cpi_stage(cpi)) : NULL;
    if (cpi)
        fanout_add(study->observers, study->cpi_relay);
    if (plan->observer)
        fanout_add(study->observers, plan->observer);
    study->simulation = simulation_new(&plan->config, ADVICE_WATCHES, &study->observers->stage);
    study->simulation->cpi = cpi;
    Schedule *schedule = schedule_new(&plan->schedule, &study->simulation->stage);
    g_autoptr(Walks) walks = walks_new();
    g_autoptr(Fanout) first = fanout_new();
    fanout_add(first, schedule_stage(schedule));
    fanout_add(first, walks_stage(walks));
    if (plan->beside)
        fanout_add(first, plan->beside);
    StreamOptions options = {.details = DETAIL_FIELD | plan->details, .with_offsets = true};
    stream_suit(&options, &plan->config, !plan->beside);
    if (cpi)
        cpi_suit(&options);
    study->stream = trace_stream(trace, &options, &first->stage);
    study->owners = stream_owners(study->stream);
    study->threads = schedule_threads(schedule);
    study->cores = schedule_cores(schedule);
    study->no_advice = why_no_advice(study->owners);
    if (!end_schedule(schedule, trace))
        return NULL;
    if (!study->owners->source->has_typed_variables) {
        study->advice = g_ptr_array_new();
        return g_steal_pointer(&study);
    }
    g_autoptr(Adviser) adviser = adviser_new(study->simulation, study->owners, walks);
    return try_proposals(study, adviser, trace, plan) ? g_steal_pointer(&study) : NULL;
}

void study_free(Study *study)
{
    g_clear_pointer(&study->advice, g_ptr_array_unref);
    g_clear_pointer(&study->cpi_relay, relay_free);
    simulation_free(study->simulation);
    fanout_free(study->observers);
    stream_free(study->stream);
    g_free(study);
}
