#include "analysis/sampling/survey.h"

#include <math.h>

#include "trace/binary/format.h"

enum {
    PROBES = 6,
    FIRST_SAMPLES = 64,
    LONGEST_WARMING = CHUNK_INSTRUCTIONS / 4,
    FEWEST_IN_PHASE = 3,
    MORE_ROUNDS = 2,
    INTERVALS_PER_WHOLE_ONE = 100
};

/* Asking for a little more than seems needed usually saves a round. */
static const double reserve = 1.2;

/* The part of the run that the first samples may spend on longer warming. */
static const double warming_budget = 0.025;

/* The part of a result that must be in doubt for that. */
static const double doubt_worth_warming = 0.1;

typedef struct {
    Sampler *sampler;
    const SurveyOptions *options;
    GRand *random;
    double warming;             /* the least; it is up to a half more */
    GArray *queues[MAX_PHASES]; /* each phase's intervals, in the order in which to sample them */
    uint32_t taken[MAX_PHASES];
} Survey;

static uint32_t reverse_bits(uint32_t number, unsigned bits)
{
    uint32_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (number >> i & 1);
    return reversed;
}

/* However many of them are taken, they lie about evenly in time, from a random start. */
static GArray *queue_phase(const Phases *phases, unsigned phase, GRand *random)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < phases->intervals->count; i++)
        if (phases->of_interval[i] == phase)
            g_array_append_val(members, i);
    GArray *queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *is_queued = g_new0(bool, members->len);
    unsigned bits = g_bit_storage(members->len);
    /* Each stretch has a random place of its own, so that no period of the program is echoed. */
    uint32_t start = g_rand_int(random);
    for (uint32_t n = 0; queue->len < members->len; n++) {
        uint64_t place = reverse_bits(n, bits) ^
                         g_rand_int(random) % (1U << (bits - MIN(g_bit_storage(n), bits)));
        uint32_t member = ((place * members->len >> bits) + start % members->len) % members->len;
        while (is_queued[member])
            member = (member + 1) % members->len;
        is_queued[member] = true;
        g_array_append_val(queue, g_array_index(members, uint32_t, member));
    }
    return queue;
}

/* In the order of the trace, which keeps the caches and the heap closest to the truth. */
static bool take_round(Survey *survey, const double *wanted, GError **error)
{
    const Phases *phases = survey->sampler->phases;
    g_autofree bool *is_chosen = g_new0(bool, phases->intervals->count);
    for (unsigned phase = 0; phase < phases->count; phase++) {
        const GArray *queue = survey->queues[phase];
        for (uint32_t *n = &survey->taken[phase]; *n < MIN(wanted[phase], queue->len); ++*n)
            is_chosen[g_array_index(queue, uint32_t, *n)] = true;
    }
    Sampler *sampler = survey->sampler;
    for (uint32_t i = 0; i < phases->intervals->count; i++) {
        uint64_t warming =
            (uint64_t)(survey->warming * g_rand_double_range(survey->random, 1, 1.5));
        if (is_chosen[i] && !(sampler->samples[i] && sampler->samples[i]->is_whole) &&
            !sampler_take(sampler, i, warming, survey->options->length, error))
            return false;
    }
    return true;
}

static Scaled total_of(const Estimates *estimates, const Formula *formula, double *by_phase)
{
    g_autofree Scaled *total =
        expansion_scale(estimates->expansion, formula, (RowMap){NULL, 1}, by_phase);
    return *total;
}

/* How long it takes to touch enough lines to fill nearly every set; 0 if there is no need. */
static double warming_for(const Survey *survey, const Estimates *estimates, unsigned cache)
{
    const CacheConfig *config = &estimates->config->caches[cache];
    unsigned quantity = cache == survey->options->cache ? cache : QUANTITY_CYCLES;
    if (quantity == QUANTITY_CYCLES && !survey->sampler->cpi)
        return 0;
    Formula doubts = {0};
    doubts.of[measure_of(cache, DOUBTED_MISS)] = doubts.of[measure_of(cache, DOUBTED_NEW_MISS)] =
        doubts.of[measure_of(cache, DOUBTED_HIT)] = 1;
    Formula likely = estimates_formula(estimates, quantity);
    double doubted = total_of(estimates, &doubts, NULL).value;
    if (estimates->holds_all[cache] ||
        doubted * (quantity == cache ? 1 : estimates->miss_cycles[cache]) <=
            doubt_worth_warming * total_of(estimates, &likely, NULL).value)
        return 0;
    double instructions = (double)survey->sampler->phases->intervals->instructions;
    return 1.5 * (double)config->size / config->line * instructions / doubted;
}

/* Warms for longer if a few samples show that this would settle a cache that matters. */
static bool choose_warming(Survey *survey, GError **error)
{
    const Phases *phases = survey->sampler->phases;
    double wanted[MAX_PHASES] = {0};
    for (unsigned phase = 0; phase < phases->count; phase++)
        wanted[phase] = (double)PROBES * phases->rows[phase].intervals / phases->intervals->count;
    if (!take_round(survey, wanted, error))
        return false;
    g_autoptr(Estimates) estimates = estimates_new(survey->sampler);
    double affordable = MIN(
        warming_budget * (double)phases->intervals->instructions / FIRST_SAMPLES, LONGEST_WARMING);
    double longest = survey->warming;
    for (unsigned cache = 0; cache < estimates->config->count; cache++) {
        double needed = warming_for(survey, estimates, cache);
        if (needed <= affordable)
            longest = MAX(longest, needed);
    }
    if (longest > survey->warming)
        memset(survey->taken, 0, sizeof survey->taken);
    survey->warming = longest;
    return true;
}

/* Neyman's allocation, by each phase's spread, tempered by its size since a few samples tell a
 * spread poorly. */
static void want_for(const Survey *survey, const Estimates *estimates, unsigned quantity,
                     double *wanted)
{
    const Phases *phases = survey->sampler->phases;
    Formula formula = estimates_formula(estimates, quantity);
    double variances[MAX_PHASES];
    Scaled total = total_of(estimates, &formula, variances);
    double goal = survey->options->error *
                  (total.value + estimates_rest(estimates, quantity, total.value).value);
    if (total.margin <= goal)
        return;
    double samples = 0;
    double spreads = 0;
    for (unsigned phase = 0; phase < phases->count; phase++) {
        samples += survey->taken[phase];
        spreads += sqrt(variances[phase] * survey->taken[phase]);
    }
    double needed = reserve * samples * pow(total.margin / MAX(goal, 1), 2);
    for (unsigned phase = 0; phase < phases->count; phase++) {
        double by_size = (double)phases->rows[phase].intervals / phases->intervals->count;
        double by_spread =
            spreads > 0 ? sqrt(variances[phase] * survey->taken[phase]) / spreads : by_size;
        wanted[phase] = MAX(wanted[phase], needed * (2 * by_spread + by_size) / 3);
    }
}

static double unseen_accesses(const Expansion *expansion, const Interval *interval)
{
    const Segments *segments = expansion->sampler->segments;
    double accesses = 0;
    for (ExitCount at = exit_counts(interval->counts); exit_counts_next(&at);) {
        /* A segment that was seen was reached through those before it. */
        for (ExitId id = at.exit; expansion->runs[id] == 0; id--) {
            const Segment *segment = &segments->rows[id];
            accesses += (double)at.count * segment->roaming;
            if (!segment_follows(segments, id))
                break;
        }
    }
    return accesses;
}

/* The interval to take whole, if unseen code matters and much of it runs in one; else -1. */
static int64_t find_unseen_interval(const Survey *survey)
{
    const Sampler *sampler = survey->sampler;
    const Intervals *intervals = sampler->phases->intervals;
    g_autoptr(Estimates) estimates = estimates_new(sampler);
    unsigned cache = survey->options->cache;
    Formula formula = estimates_formula(estimates, cache);
    Scaled total = total_of(estimates, &formula, NULL);
    if (estimates_unseen(estimates, cache) <= survey->options->error * total.value / 2)
        return -1;
    int64_t best = -1;
    double most = 0;
    double all = 0;
    for (uint32_t i = 0; i < intervals->count; i++) {
        if (sampler->samples[i] && sampler->samples[i]->is_whole)
            continue;
        double accesses = unseen_accesses(estimates->expansion, &intervals->rows[i]);
        all += accesses;
        best = accesses > most ? i : best;
        most = MAX(most, accesses);
    }
    return most > all / 4 ? best : -1;
}

static bool take_all_rounds(Survey *survey, GError **error)
{
    Sampler *sampler = survey->sampler;
    const Phases *phases = sampler->phases;
    uint32_t count = phases->intervals->count;
    double wanted[MAX_PHASES] = {0};
    for (unsigned phase = 0; phase < phases->count; phase++)
        wanted[phase] =
            MAX(FEWEST_IN_PHASE, (double)FIRST_SAMPLES * phases->rows[phase].intervals / count);
    if (!take_round(survey, wanted, error))
        return false;
    for (unsigned round = 0; round < MORE_ROUNDS; round++) {
        g_autoptr(Estimates) estimates = estimates_new(sampler);
        want_for(survey, estimates, survey->options->cache, wanted);
        if (sampler->cpi)
            want_for(survey, estimates, QUANTITY_CYCLES, wanted);
        uint64_t before = sampler->simulated;
        if (!take_round(survey, wanted, error))
            return false;
        if (sampler->simulated == before)
            break;
    }
    int64_t interval;
    for (uint32_t left = MAX(count / INTERVALS_PER_WHOLE_ONE, 2);
         left && (interval = find_unseen_interval(survey)) >= 0; left--)
        if (!sampler_take(sampler, interval, 0, UINT64_MAX, error))
            return false;
    return true;
}

bool survey_run(Sampler *sampler, const SurveyOptions *options, GError **error)
{
    g_autoptr(GRand) random = seeded_random(~options->seed);
    Survey survey = {.sampler = sampler,
                     .options = options,
                     .random = random,
                     .warming = (double)options->length / 3};
    for (unsigned phase = 0; phase < sampler->phases->count; phase++)
        survey.queues[phase] = queue_phase(sampler->phases, phase, random);
    bool is_done = choose_warming(&survey, error) && take_all_rounds(&survey, error);
    for (unsigned phase = 0; phase < sampler->phases->count; phase++)
        g_array_unref(survey.queues[phase]);
    return is_done;
}
