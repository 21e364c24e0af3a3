#include "cli/sim/sampled.h"

#include "analysis/sampling/survey.h"
#include "cli/sim/sampled_tables.h"
#include "cli/spelling.h"
#include "cli/spool.h"
#include "reader/binary_source.h"

enum {
    SHORTEST_SAMPLE = 1000
};

static struct {
    gboolean sample;
    char *error, *length;
} given;

const GOptionEntry sample_options[] = {
    {"sample", 0, 0, G_OPTION_ARG_NONE, &given.sample,
     "Estimate from samples of a long trace, with confidence intervals", NULL},
    {"sample-error", 0, 0, G_OPTION_ARG_FILENAME, &given.error,
     "The error to aim for; a smaller one allows more samples [2]", "PERCENT"},
    {"sample-length", 0, 0, G_OPTION_ARG_FILENAME, &given.length,
     "The least instructions in a sample; longer ones warm larger caches [300K]", "N"},
    {0},
};

static bool is_asked(void)
{
    return given.sample || given.error || given.length;
}

static SurveyOptions survey_choice(void)
{
    SurveyOptions options = {.length = USUAL_SAMPLE_LENGTH, .error = USUAL_SAMPLE_ERROR};
    if (given.length &&
        (options.length = parse_count("--sample-length", given.length)) < SHORTEST_SAMPLE)
        fail_usage("--sample-length takes at least %d instructions", SHORTEST_SAMPLE);
    if (given.error && (options.error = parse_percent("--sample-error", given.error) / 100) > 1)
        fail_usage("--sample-error takes at most 100 percent, not '%s'", given.error);
    return options;
}

void sample_check_usage(const Sim *sim, bool needs_whole_trace, bool merges)
{
    if (!is_asked())
        return;
    survey_choice();
    if (merges)
        fail_usage(
            "the estimates of several traces cannot be merged; add --each, or leave --sample out");
    if (needs_whole_trace || sim->show != SHOW_MISSES || sim->view.sort >= SORT_FIRST_CAUSE)
        fail_usage("--sample estimates misses and cycles only. Causes, --line-use, --show, "
                   "--what-if and --callgrind need the whole trace, so leave --sample out");
}

static Sampling decline(const Trace *trace, const char *why)
{
    say("%s %s. It is simulated whole, and the figures are exact", trace->name, why);
    return SAMPLING_DECLINED;
}

static SamplerOptions sampler_choice(const Sim *sim, const HierarchyConfig *config)
{
    SamplerOptions options = {*config, sim->stream, sim->estimates_cycles ? &sim->processor : NULL,
                              false};
    /* The overview's causes would have kept more of the accesses in. */
    if (!sim->estimates_cycles)
        stream_spare_data(&options.stream, sim->configurations, 0);
    for (unsigned n = 0; n < sim->view.by.count; n++) {
        Trait trait = sim->view.by.traits[n];
        options.names_heap |= trait == BY_VARIABLE || trait == BY_FIELD || trait == BY_TYPE;
    }
    return options;
}

static Sampling sample_source(Sim *sim, const Trace *trace, Source *source,
                              const HierarchyConfig *config, unsigned cache)
{
    g_autoptr(Intervals) intervals = intervals_read(source, NULL);
    if (!intervals) {
        say("%s is damaged or cut short, so it cannot be sampled. All that is left is simulated",
            trace->name);
        return SAMPLING_DECLINED;
    }
    if (intervals->has_threads)
        return decline(trace, "has several threads, which cannot be sampled");
    if (intervals->count < FEWEST_INTERVALS_TO_SAMPLE)
        return decline(trace, "is too short to sample, which takes 32 intervals of 16.8 million "
                              "instructions");
    g_autoptr(Phases) phases = phases_find(intervals, USUAL_MOST_PHASES, config->seed);
    SamplerOptions options = sampler_choice(sim, config);
    g_autoptr(Sampler) sampler = sampler_new(source, phases, &options);
    SurveyOptions survey = survey_choice();
    survey.cache = cache;
    survey.seed = config->seed;
    g_autoptr(GError) error = NULL;
    if (!survey_run(sampler, &survey, &error)) {
        say("%s", error->message);
        return SAMPLING_FAILED;
    }
    View view = sim->view;
    view.simulation = sampler->simulation;
    view.owners = stream_owners(sampler->stream);
    view.cache = cache;
    if (options.names_heap)
        trace_say_what_it_lacks(trace, view.owners, sim->stream.details);
    print_sampled(sim, &view, trace, sampler);
    sim->printed++;
    return SAMPLING_DONE;
}

Sampling sample_trace(Sim *sim, const Trace *trace,
                      unsigned (*ranking_cache)(const HierarchyConfig *config))
{
    if (!is_asked())
        return SAMPLING_DECLINED;
    if (!trace->path || is_stream(trace->path))
        return decline(trace, "is no file, so there is no seeking past anything");
    if (!source_is_binary_file(reader_source(trace->reader)))
        return decline(trace, "is no binary trace, so it has no block counts to sample by");
    if (!input_can_seek(reader_input(trace->reader)))
        return decline(trace, "is compressed, so there is no seeking past anything");
    Sampling outcome = SAMPLING_DONE;
    for (unsigned i = sim->first_configuration;
         i < sim->end_configuration && outcome == SAMPLING_DONE; i++) {
        const HierarchyConfig *config = &g_array_index(sim->configurations, HierarchyConfig, i);
        Trace again =
            trace_again(trace, stream_reader_flags(&sim->stream) | GLEIPNIR_WITH_INSTRUCTIONS);
        if (!again.reader)
            return SAMPLING_FAILED;
        outcome =
            sample_source(sim, trace, reader_source(again.reader), config, ranking_cache(config));
        gleipnir_close(again.reader);
    }
    return outcome;
}
