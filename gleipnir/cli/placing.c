#include "cli/placing.h"

#include "analysis/fanout.h"
#include "cli/cache_options.h"
#include "cli/study.h"

enum {
    USUAL_PLACEMENTS = 32,
    MOST_LINES = 1 << 28 /* of the cache, over all placements */
};

static char *given_count, *given_level;

const GOptionEntry placing_options[] = {
    {"placements", 0, 0, G_OPTION_ARG_FILENAME, &given_count,
     "How many random placements to try; --seed chooses them [32]", "N"},
    {"level", 0, 0, G_OPTION_ARG_FILENAME, &given_level, "The cache whose misses count [D1]",
     "NAME"},
    {0},
};

PlacingPlan placing_plan(void)
{
    StudyPlan study = study_plan();
    unsigned chosen = cache_choice(&study.config, given_level);
    const CacheConfig *cache = &study.config.caches[chosen];
    if (cache->is_tlb || !cache_holds(cache, false))
        fail_usage("--level must be a cache that holds data, not %s", cache->name);
    uint64_t count = given_count ? parse_count("--placements", given_count) : USUAL_PLACEMENTS;
    unsigned most = CLAMP(MOST_LINES / (cache->size / cache->line), MIN_PLACEMENTS, MAX_PLACEMENTS);
    if (count < MIN_PLACEMENTS || count > most)
        fail_usage("give --placements from %u to %u for this %s", MIN_PLACEMENTS, most,
                   cache->name);
    return (PlacingPlan){study.config, study.schedule, chosen, count, 0};
}

static StreamOptions first_options(const PlacingPlan *plan, bool with_beside)
{
    StreamOptions options = {.with_offsets = true};
    if (with_beside)
        stream_suit(&options, &plan->config, false);
    return options;
}

unsigned placing_flags(const PlacingPlan *plan, bool with_beside)
{
    StreamOptions options = first_options(plan, with_beside);
    return TRACE_TWICE | stream_reader_flags(&options);
}

Placing *placing_new(Trace *trace, const PlacingPlan *plan, Stage *beside)
{
    PieceSurvey *survey = piece_survey_new();
    Schedule *schedule = beside ? schedule_new(&plan->schedule, beside) : NULL;
    g_autoptr(Fanout) both = fanout_new();
    fanout_add(both, piece_survey_stage(survey));
    if (beside)
        fanout_add(both, schedule_stage(schedule));
    StreamOptions options = first_options(plan, beside);

    g_autoptr(Placing) placing = g_new0(Placing, 1);
    placing->plan = plan;
    placing->first = trace_stream(trace, &options, &both->stage);
    const Owners *owners = stream_owners(placing->first);
    placing->pieces = piece_survey_conclude(survey, owners);
    placing->placer = placer_new(placing->pieces, &plan->config, plan->cache);
    placing->placements = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(placing->placements, placement_as_recorded(&placing->placer));
    for (unsigned i = 0; owners->source->has_typed_variables && i < plan->count; i++)
        g_ptr_array_add(placing->placements, placement_at_random(&placing->placer));
    return !beside || end_schedule(schedule, trace) ? g_steal_pointer(&placing) : NULL;
}

void placing_free(Placing *placing)
{
    replayed_deinit(&placing->replayed);
    g_ptr_array_unref(placing->placements);
    placer_deinit(&placing->placer);
    pieces_free(placing->pieces);
    stream_free(placing->first);
    g_free(placing);
}

bool placing_replay(const Placing *placing, const Trace *trace, const GPtrArray *placements,
                    Replayed *replayed)
{
    const PlacingPlan *plan = placing->plan;
    StreamOptions options = {.details = plan->details, .with_offsets = true};
    /* A schedule takes its time from the fetches. */
    stream_suit(&options, &plan->config, true);
    Trace again = trace_again(trace, stream_reader_flags(&options));
    if (!again.reader)
        return false;
    replayed->reader = again.reader;
    replayed->replays = replays_new(&plan->config, plan->cache, placing->pieces, placements);
    Schedule *schedule = schedule_new(&plan->schedule, replays_stage(replayed->replays));
    replayed->stream = trace_stream(&again, &options, schedule_stage(schedule));
    return end_schedule(schedule, trace);
}

void replayed_deinit(Replayed *replayed)
{
    g_clear_pointer(&replayed->stream, stream_free);
    g_clear_pointer(&replayed->replays, replays_free);
    g_clear_pointer(&replayed->reader, gleipnir_close);
}
