#include "analysis/sampling/survey.h"

#include <float.h>
#include <math.h>

#include "analysis/sampling/allocation.h"
#include "analysis/sampling/rarities.h"
#include "trace/binary/format.h"

enum {
    PROBES = 6,
    FIRST_SAMPLES = 64,
    LONGEST_WARMING = CHUNK_INSTRUCTIONS / 4,
    FEWEST_IN_PHASE = 3,
    INTERVALS_PER_WHOLE_ONE = 100
};

/* Aiming at a little less variance than is allowed usually saves a round. */
static const double reserve = 1.2;

/* The part of the run at which no more samples are added, with the usual length and error. */
static const double usual_budget = 0.023;

/* The part of the run that the first samples may spend on longer warming. */
static const double warming_budget = 0.025;

/* The part of a result that must be in doubt for that. */
static const double doubt_worth_warming = 0.25;

typedef struct {
    Sampler *sampler;
    const SurveyOptions *options;
    GRand *random;
    double warming;    /* the least; it is up to a half more */
    GPtrArray *queues; /* each phase's intervals, in the order in which to sample them */
    Quota taken[MAX_PHASES];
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
static bool take_round(Survey *survey, const Quota *wanted, GError **error)
{
    const Phases *phases = survey->sampler->phases;
    g_autofree bool *is_chosen = g_new0(bool, phases->intervals->count);
    for (unsigned phase = 0; phase < phases->count; phase++) {
        const GArray *queue = survey->queues->pdata[phase];
        Quota *taken = &survey->taken[phase];
        if (taken->length != wanted[phase].length)
            *taken = (Quota){0, wanted[phase].length};
        for (; taken->count < wanted[phase].count; taken->count++)
            is_chosen[g_array_index(queue, uint32_t, taken->count)] = true;
    }
    Sampler *sampler = survey->sampler;
    for (uint32_t i = 0; i < phases->intervals->count; i++) {
        uint64_t warming =
            (uint64_t)(survey->warming * g_rand_double_range(survey->random, 1, 1.5));
        if (is_chosen[i] && !sampler_has_whole(sampler, i) &&
            !sampler_take(sampler, i, warming, wanted[phases->of_interval[i]].length, error))
            return false;
    }
    return true;
}

/* So many in all, by the phases' sizes. */
static bool take_evenly(Survey *survey, unsigned samples, unsigned fewest, GError **error)
{
    const Phases *phases = survey->sampler->phases;
    Quota wanted[MAX_PHASES] = {0};
    for (unsigned phase = 0; phase < phases->count; phase++) {
        uint32_t intervals = phases->rows[phase].intervals;
        uint32_t share = (uint32_t)ceil((double)samples * intervals / phases->intervals->count);
        wanted[phase] = (Quota){MIN(MAX(share, fewest), intervals), survey->options->length};
    }
    return take_round(survey, wanted, error);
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
    if (estimates->footprints[cache].fits ||
        doubted * (quantity == cache ? 1 : estimates->miss_cycles[cache].value) <=
            doubt_worth_warming * total_of(estimates, &likely, NULL).value)
        return 0;
    double instructions = (double)survey->sampler->phases->intervals->instructions;
    return 1.5 * (double)config->size / config->line * instructions / doubted;
}

/* Warms for longer if a few samples show that this would settle a cache that matters. */
static bool choose_warming(Survey *survey, GError **error)
{
    const Phases *phases = survey->sampler->phases;
    if (!take_evenly(survey, PROBES, 1, error))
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

static void add_demand(Demand *demand, const Survey *survey, const Estimates *estimates,
                       unsigned quantity)
{
    Formula formula = estimates_formula(estimates, quantity);
    double variances[MAX_PHASES];
    Scaled total = total_of(estimates, &formula, variances);
    Figure figure = estimates_total(estimates, quantity);
    /* What else widens the bounds leaves less to chance, but at least half. */
    double allowed = MAX(survey->options->error * figure.value, 1);
    double goal = MAX(allowed - ((figure.high - figure.low) / 2 - total.margin), allowed / 2);
    if (total.margin <= goal)
        return;
    demand->goal = MIN(demand->goal, pow(goal / total.margin, 2) / reserve);
    for (unsigned phase = 0; phase < survey->sampler->phases->count; phase++)
        demand->variances[phase] += variances[phase] / (goal * goal);
}

/* In instructions. Half the usual error takes four times as many. */
static double budget_left(const Survey *survey)
{
    const SurveyOptions *options = survey->options;
    double share =
        usual_budget * (double)options->length / USUAL_SAMPLE_LENGTH *
        pow(USUAL_SAMPLE_ERROR / CLAMP(options->error, DBL_EPSILON, USUAL_SAMPLE_ERROR), 2);
    return share * (double)survey->sampler->phases->intervals->instructions -
           (double)survey->sampler->simulated;
}

static bool take_more(Survey *survey, bool is_last, GError **error)
{
    const Sampler *sampler = survey->sampler;
    g_autoptr(Estimates) estimates = estimates_new(sampler);
    Demand demand = {.goal = 1,
                     .budget = budget_left(survey) * (is_last ? 1 : 0.5),
                     .warming = survey->warming * 1.25,
                     .may_lengthen = is_last};
    add_demand(&demand, survey, estimates, survey->options->cache);
    if (sampler->cpi)
        add_demand(&demand, survey, estimates, QUANTITY_CYCLES);
    Quota wanted[MAX_PHASES];
    memcpy(wanted, survey->taken, sizeof wanted);
    allocate_samples(sampler->phases, &demand, wanted);
    return take_round(survey, wanted, error);
}

static bool take_rare_code(Survey *survey, GError **error)
{
    Sampler *sampler = survey->sampler;
    for (uint32_t left = MAX(sampler->phases->intervals->count / INTERVALS_PER_WHOLE_ONE, 2); left;
         left--) {
        g_autoptr(Estimates) estimates = estimates_new(sampler);
        Formula formula = estimates_formula(estimates, survey->options->cache);
        double misses = total_of(estimates, &formula, NULL).value;
        int64_t interval =
            find_telling_interval(estimates->expansion, survey->options->error * misses);
        if (interval < 0)
            break;
        if (!sampler_take_whole(sampler, interval, error))
            return false;
    }
    return true;
}

bool survey_run(Sampler *sampler, const SurveyOptions *options, GError **error)
{
    g_autoptr(GRand) random = seeded_random(~options->seed);
    g_autoptr(GPtrArray) queues = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Survey survey = {.sampler = sampler,
                     .options = options,
                     .random = random,
                     .queues = queues,
                     .warming = (double)options->length / 3};
    for (unsigned phase = 0; phase < sampler->phases->count; phase++)
        g_ptr_array_add(queues, queue_phase(sampler->phases, phase, random));
    return choose_warming(&survey, error) &&
           take_evenly(&survey, FIRST_SAMPLES, FEWEST_IN_PHASE, error) &&
           take_more(&survey, false, error) && take_rare_code(&survey, error) &&
           take_more(&survey, true, error);
}
