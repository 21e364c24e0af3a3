#include "analysis/sampling/sampler.h"

#include "reader/binary_source.h"

enum {
    USUAL_FETCH_BYTES = 64
};

Sampler *sampler_new(Source *source, const Phases *phases, const SamplerOptions *options)
{
    Sampler *sampler = g_new0(Sampler, 1);
    sampler->phases = phases;
    sampler->segments = segments_new(phases->intervals);
    sampler->samples = g_new0(Sample *, phases->intervals->count);
    sampler->measure_count = measure_of(options->config.count, 0);
    sampler->source = source;
    sampler->names_heap = options->names_heap;
    sampler->cpi = options->cpi ? cpi_new(&options->config, options->cpi) : NULL;
    sampler->warmth = warmth_new(&options->config, sampler->cpi ? cpi_stage(sampler->cpi) : NULL);
    sampler->simulation = simulation_new(&options->config, 0, warmth_stage(sampler->warmth));
    StreamOptions stream = options->stream;
    /* Fetches tell how often each segment ran, even if no cache wants them. */
    stream.fetch_bytes = stream.fetch_bytes ? stream.fetch_bytes : USUAL_FETCH_BYTES;
    sampler->stream = stream_new(source, &stream, &sampler->simulation->stage);
    sampler->stalls = g_array_new(FALSE, TRUE, sizeof(double));
    sampler->runs = g_new0(double, sampler->segments->count);
    return sampler;
}

static void sample_free(Sample *sample, unsigned measure_count)
{
    if (!sample)
        return;
    g_array_unref(sample->runs);
    for (unsigned i = 0; i < measure_count; i++)
        g_array_unref(sample->measures[i]);
    g_free(sample);
}

void sampler_free(Sampler *sampler)
{
    stream_free(sampler->stream);
    simulation_free(sampler->simulation);
    warmth_free(sampler->warmth);
    g_clear_pointer(&sampler->cpi, cpi_free);
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++)
        sample_free(sampler->samples[i], sampler->measure_count);
    g_free(sampler->samples);
    segments_free(sampler->segments);
    g_array_unref(sampler->stalls);
    g_free(sampler->runs);
    g_free(sampler);
}

static bool run_until(Sampler *sampler, uint64_t instructions, GError **error)
{
    Source *source = sampler->source;
    binary_source_pause_at(source, instructions);
    int outcome;
    do {
        /* Unpacking ahead would mostly be for nothing. */
        source->is_ahead = true;
        gleipnir_batch batch = {0};
        outcome = source->read(source, &batch, error);
        if (outcome > 0)
            stream_add(sampler->stream, &batch);
    } while (outcome > 0);
    stream_drain(sampler->stream);
    return outcome == 0;
}

static void observe(GArray *observations, uint32_t of, double value)
{
    if (value != 0)
        g_array_append_vals(observations, &(Observation){of, (float)value}, 1);
}

/* Since they were last taken. */
static double take_stalls(Sampler *sampler, uint32_t owner)
{
    if (!sampler->cpi)
        return 0;
    if (sampler->stalls->len <= owner)
        g_array_set_size(sampler->stalls, stream_owners(sampler->stream)->count);
    double *known = &g_array_index(sampler->stalls, double, owner);
    double before = *known;
    *known = cpi_stalls(sampler->cpi, owner);
    return *known - before;
}

static void forget_counts(Sampler *sampler)
{
    const Owners *owners = stream_owners(sampler->stream);
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        owners->repeats[owner] = 0;
        if (sampler->cpi && warmth_accesses(sampler->warmth, owner))
            take_stalls(sampler, owner);
    }
    warmth_clear(sampler->warmth);
}

static void observe_owners(Sampler *sampler, Sample *sample)
{
    const Owners *owners = stream_owners(sampler->stream);
    const Segments *segments = sampler->segments;
    for (uint32_t id = 0; id < owners->count; id++) {
        double accesses = (double)(warmth_accesses(sampler->warmth, id) + owners->repeats[id]);
        if (accesses == 0)
            continue;
        const Owner *owner = &owners->rows[id];
        sampler->runs[segment_of(segments, owner)] +=
            accesses * segment_runs_per_access(segments, owner);
        observe(sample->measures[MEASURE_ACCESSES], id, accesses);
        observe(sample->measures[MEASURE_STALLS], id, take_stalls(sampler, id));
        const uint32_t *outcomes = warmth_outcomes(sampler->warmth, id);
        for (unsigned i = FIRST_OUTCOME; outcomes && i < sampler->measure_count; i++)
            observe(sample->measures[i], id, outcomes[i - FIRST_OUTCOME]);
    }
    for (uint32_t segment = 0; segment < segments->count; segment++) {
        observe(sample->runs, segment, sampler->runs[segment]);
        sampler->runs[segment] = 0;
    }
}

static void observe_cycles(Sampler *sampler, Sample *sample, const CpiStack *before)
{
    const Owners *owners = stream_owners(sampler->stream);
    CpiStack after = cpi_stack(sampler->cpi);
    for (unsigned cache = 0; cache < MAX_CACHES; cache++)
        sampler->miss_stalls[cache] += after.miss_stalls[cache] - before->miss_stalls[cache];
    double others = after.cycles - before->cycles;
    FOR_EACH_OBSERVATION(seen, sample->measures[MEASURE_STALLS])
        others -= seen->value;
    FOR_EACH_OBSERVATION(seen, sample->measures[MEASURE_ACCESSES])
        if (owners->rows[seen->of].kind == REFERENCE_FETCH)
            observe(sample->measures[MEASURE_OTHER_CYCLES], seen->of,
                    others * seen->value / (double)MAX(sample->instructions, 1));
}

static Sample *sample_new(unsigned measure_count)
{
    Sample *sample = g_malloc0(sizeof *sample + measure_count * sizeof(GArray *));
    sample->runs = g_array_new(FALSE, FALSE, sizeof(Observation));
    for (unsigned i = 0; i < measure_count; i++)
        sample->measures[i] = g_array_new(FALSE, FALSE, sizeof(Observation));
    return sample;
}

bool sampler_take(Sampler *sampler, uint32_t interval, uint64_t warming, uint64_t length,
                  GError **error)
{
    const Interval *place = &sampler->phases->intervals->rows[interval];
    Source *source = sampler->source;
    uint64_t size = place->end - place->start;
    if (!binary_source_jump(source, place->first_chunk, place->last_chunk, sampler->names_heap,
                            error))
        return false;
    warmth_begin_sample(sampler->warmth, interval);
    if (!run_until(sampler, place->start + MIN(warming, size / 4), error))
        return false;
    forget_counts(sampler);

    uint64_t start = source->instructions;
    CpiStack before = sampler->cpi ? cpi_stack(sampler->cpi) : (CpiStack){0};
    if (!run_until(sampler, length < size ? start + length : UINT64_MAX, error))
        return false;
    sample_free(sampler->samples[interval], sampler->measure_count);
    Sample *sample = sampler->samples[interval] = sample_new(sampler->measure_count);
    sample->instructions = source->instructions - start;
    observe_owners(sampler, sample);
    if (sampler->cpi)
        observe_cycles(sampler, sample, &before);
    sampler->simulated += source->instructions - place->start;
    return true;
}

bool sampler_take_whole(Sampler *sampler, uint32_t interval, GError **error)
{
    if (!sampler_take(sampler, interval, 0, UINT64_MAX, error))
        return false;
    sampler->samples[interval]->is_whole = true;
    segments_leave_out(sampler->segments, &sampler->phases->intervals->rows[interval]);
    return true;
}
