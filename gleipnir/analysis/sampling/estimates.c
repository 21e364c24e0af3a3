#include "analysis/sampling/estimates.h"

#include <math.h>

#include "analysis/keys.h"

enum {
    INSTRUCTIONS_PER_LINE = 16,
    FEWEST_MISSES_FOR_COST = 100
};

/* A value is a guess if more than this part of it is in doubt. */
static const double most_doubt = 0.2;

typedef enum {
    LOW,
    LIKELY,
    HIGH
} Side;

static void count_unseen(Estimates *estimates)
{
    const Segments *segments = estimates->expansion->sampler->segments;
    for (unsigned is_fetch = 0; is_fetch < 2; is_fetch++)
        estimates->unseen_squares[is_fetch] = g_new0(double, segments->tables->functions.count);
    for (uint32_t id = 0; id < segments->count; id++) {
        const Segment *segment = &segments->rows[id];
        double runs = segment->runs * expansion_unseen_part(estimates->expansion, id);
        estimates->unseen_squares[false][segment->function] += pow(runs * segment->roaming, 2);
        estimates->unseen_squares[true][segment->function] +=
            pow(runs * segment->accesses[REFERENCE_FETCH] / INSTRUCTIONS_PER_LINE, 2);
        if (estimates->expansion->sights[id].runs > 0 || runs == 0)
            continue;
        for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
            estimates->unseen[kind] += runs * segment->accesses[kind];
            estimates->unseen_steps[kind == REFERENCE_FETCH] += segment->accesses[kind];
        }
    }
}

/* What one more of an outcome adds to the misses that were timed. */
static int timed_part(Outcome outcome)
{
    return outcome == HIDDEN_MISS ? -1 : outcome != DOUBTED_HIT;
}

static double timed_misses(const Sampler *sampler, unsigned cache)
{
    double misses = 0;
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++)
        for (Outcome outcome = 0; sampler->samples[i] && outcome < OUTCOME_COUNT; outcome++)
            FOR_EACH_OBSERVATION(seen, sampler->samples[i]->measures[measure_of(cache, outcome)])
                misses += timed_part(outcome) * (double)seen->value;
    return misses;
}

/* What one more miss in a cache costs: its added latency, overlapped as the samples' misses were.
 */
static void find_miss_cycles(Estimates *estimates)
{
    const Sampler *sampler = estimates->expansion->sampler;
    const HierarchyConfig *config = estimates->config;
    double last_misses[MAX_CACHES] = {0}; /* that missed none below */
    int above[MAX_CACHES];
    for (unsigned i = 0; i < config->count; i++) {
        double misses = timed_misses(sampler, i);
        MissMask mask = caches_above(config, i, config->caches[i].holds == HOLDS_CODE);
        above[i] = mask ? (int)g_bit_storage(mask) - 1 : -1;
        last_misses[i] = misses;
        if (mask)
            last_misses[above[i]] -= misses;
    }
    double exposure[MAX_CACHES];
    for (unsigned i = 0; i < config->count; i++) {
        double penalty = cpi_penalty(sampler->cpi, i);
        double added = MAX(penalty - (above[i] < 0 ? 0 : cpi_penalty(sampler->cpi, above[i])), 0);
        if (last_misses[i] >= FEWEST_MISSES_FOR_COST && penalty > 0) {
            exposure[i] = MIN(sampler->miss_stalls[i] / last_misses[i] / penalty, 1);
            double cycles = exposure[i] * added;
            estimates->miss_cycles[i] = (Figure){cycles, cycles, cycles, false};
        } else {
            /* No more misses overlap than there are buffers. */
            double least = 1.0 / cpi_parameters(sampler->cpi)->buffers;
            exposure[i] = above[i] < 0 ? 1 : MAX(exposure[above[i]], least);
            estimates->miss_cycles[i] = (Figure){exposure[i] * added, 0, added, true};
        }
    }
}

Estimates *estimates_new(const Sampler *sampler)
{
    Estimates *estimates = g_new0(Estimates, 1);
    estimates->expansion = expansion_new(sampler);
    estimates->config = &sampler->simulation->config;
    double share = (double)sampler->simulated / (double)sampler->phases->intervals->instructions;
    for (unsigned i = 0; i < estimates->config->count; i++)
        estimates->footprints[i] = warmth_footprint(sampler->warmth, i, MIN(share, 1));
    count_unseen(estimates);
    if (sampler->cpi)
        find_miss_cycles(estimates);
    return estimates;
}

void estimates_free(Estimates *estimates)
{
    expansion_free(estimates->expansion);
    g_free(estimates->unseen_squares[false]);
    g_free(estimates->unseen_squares[true]);
    g_free(estimates);
}

/* What one of a cache's misses adds to the quantity. */
static double worth(const Estimates *estimates, unsigned quantity, unsigned cache, Side side)
{
    const Figure *cycles = &estimates->miss_cycles[cache];
    if (quantity < QUANTITY_CYCLES)
        return quantity == cache;
    return side == LOW ? cycles->low : side == HIGH ? cycles->high : cycles->value;
}

static bool counts_as_miss(Outcome outcome, Side side, bool holds_all)
{
    if (outcome == HIDDEN_MISS || (holds_all && outcome != SURE_MISS && outcome != DOUBTED_MISS))
        return false;
    if (outcome == DOUBTED_HIT)
        return side == HIGH;
    return side != LOW || outcome == SURE_MISS || outcome == SURE_NEW_MISS;
}

static Formula formula_of(const Estimates *estimates, unsigned quantity, Side side)
{
    bool is_time = quantity >= QUANTITY_CYCLES;
    Formula formula = {
        {[MEASURE_STALLS] = is_time, [MEASURE_OTHER_CYCLES] = quantity == QUANTITY_CYCLES}};
    for (unsigned cache = 0; cache < estimates->config->count; cache++) {
        const Footprint *footprint = &estimates->footprints[cache];
        bool holds_all = side == LIKELY ? footprint->may_fit : footprint->fits;
        for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
            /* The stalls already hold the misses that were timed. */
            int change = counts_as_miss(outcome, side, holds_all) - is_time * timed_part(outcome);
            formula.of[measure_of(cache, outcome)] =
                change * worth(estimates, quantity, cache, side);
        }
    }
    return formula;
}

Formula estimates_formula(const Estimates *estimates, unsigned quantity)
{
    return formula_of(estimates, quantity, LIKELY);
}

/* What one reference adds if it misses everywhere, to data and to code. */
typedef struct {
    double of[2];
} WorstCase;

static WorstCase worst_case(const Estimates *estimates, unsigned quantity)
{
    WorstCase worst = {0};
    for (unsigned cache = 0; cache < estimates->config->count; cache++)
        for (unsigned is_fetch = 0; is_fetch < 2; is_fetch++)
            if (cache_holds(&estimates->config->caches[cache], is_fetch))
                worst.of[is_fetch] += worth(estimates, quantity, cache, LIKELY);
    return worst;
}

/* Any one segment might miss at every access, but hardly all of them: so squares are added up. */
static double unseen_square(const Estimates *estimates, WorstCase worst, uint32_t function)
{
    return worst.of[false] * worst.of[false] * estimates->unseen_squares[false][function] +
           worst.of[true] * worst.of[true] * estimates->unseen_squares[true][function];
}

/* How much the unseen code might add. */
static double unseen_margin(const Estimates *estimates, unsigned quantity)
{
    WorstCase worst = worst_case(estimates, quantity);
    double squares = 0;
    for (uint32_t i = 0; i < estimates->expansion->owners->tables->functions.count; i++)
        squares += unseen_square(estimates, worst, i);
    return sqrt(squares);
}

static Figure compulsory(const Estimates *estimates, unsigned quantity)
{
    Figure sum = {0};
    for (unsigned cache = 0; cache < estimates->config->count; cache++) {
        const Footprint *footprint = &estimates->footprints[cache];
        sum.value +=
            footprint->may_fit * footprint->likely * worth(estimates, quantity, cache, LIKELY);
        sum.low += footprint->fits * footprint->least * worth(estimates, quantity, cache, LOW);
        sum.high += footprint->fits * footprint->most * worth(estimates, quantity, cache, HIGH);
    }
    return sum;
}

Figure estimates_rest(const Estimates *estimates, unsigned quantity, double of_owners)
{
    /* Unseen code is taken to be like the rest, instruction for instruction. */
    double all = (double)estimates->expansion->sampler->phases->intervals->instructions;
    double unseen = estimates->unseen[REFERENCE_FETCH];
    double alike = of_owners * unseen / MAX(all - unseen, 1);
    Figure first = compulsory(estimates, quantity);
    return (Figure){first.value + alike, first.low,
                    MAX(first.high, first.value) + alike + unseen_margin(estimates, quantity),
                    true};
}

/* Counts are skewed, so a wide interval reaches further up than down. */
static double bound(Scaled scaled, int sign)
{
    double value = MAX(scaled.value, 0);
    double skew = scaled.margin * MIN(scaled.margin / MAX(value, 1), 1) / 2;
    return MAX(value + skew + sign * hypot(scaled.margin, skew), 0);
}

/* Also stores how much of each row is in doubt. */
static Figure *scale_rows(const Estimates *estimates, unsigned quantity, RowMap rows,
                          double *doubts)
{
    Scaled *sides[HIGH + 1];
    for (Side side = LOW; side <= HIGH; side++) {
        Formula formula = formula_of(estimates, quantity, side);
        sides[side] = expansion_scale(estimates->expansion, &formula, rows, NULL);
    }
    Figure *figures = g_new(Figure, rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        figures[i] = (Figure){MAX(sides[LIKELY][i].value, 0),
                              MIN(bound(sides[LOW][i], -1), bound(sides[LIKELY][i], -1)),
                              MAX(bound(sides[HIGH][i], 1), bound(sides[LIKELY][i], 1)), false};
        doubts[i] = sides[HIGH][i].value - sides[LOW][i].value;
    }
    for (Side side = LOW; side <= HIGH; side++)
        g_free(sides[side]);
    return figures;
}

/* What may have happened between the samples, however well they agree. */
static double uncaught(const Estimates *estimates, unsigned quantity)
{
    const Sampler *sampler = estimates->expansion->sampler;
    const Phases *phases = sampler->phases;
    /* The first run of any code may miss everywhere. */
    WorstCase worst = worst_case(estimates, quantity);
    double most = worst.of[false] * estimates->unseen_steps[false] +
                  worst.of[true] * estimates->unseen_steps[true];
    /* The rule of three, for a miss that no sample caught. */
    double rare = 3 * ((double)phases->intervals->instructions / (double)sampler->simulated - 1);
    for (unsigned i = 0; i < estimates->config->count; i++) {
        /* A phase may begin by filling the cache. */
        const CacheConfig *cache = &estimates->config->caches[i];
        double refills =
            MIN((double)cache->size / cache->line * phases->count, estimates->footprints[i].least);
        most += worth(estimates, quantity, i, LIKELY) *
                (MAX(rare, 0) + !estimates->footprints[i].fits * refills);
    }
    return most;
}

Figure estimates_total(const Estimates *estimates, unsigned quantity)
{
    double doubt;
    g_autofree Figure *seen = scale_rows(estimates, quantity, (RowMap){NULL, 1}, &doubt);
    Figure rest = estimates_rest(estimates, quantity, seen->value);
    Figure first = compulsory(estimates, quantity);
    double between = uncaught(estimates, quantity);
    double value = seen->value + rest.value;
    return (Figure){value, seen->low + rest.low, seen->high + rest.high + between,
                    doubt + first.high - first.low + between > most_doubt * value};
}

/* For each row, the square of what unseen parts of its functions might add. */
static double *unseen_by_row(const Estimates *estimates, unsigned quantity, RowMap rows)
{
    const Owners *owners = estimates->expansion->owners;
    double *squares = g_new0(double, rows.count);
    WorstCase worst = worst_case(estimates, quantity);
    g_autoptr(GHashTable) pairs = keys_new();
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        uint32_t function = owner_instruction(owners, &owners->rows[owner])->function;
        double square = unseen_square(estimates, worst, function);
        uint32_t known = g_hash_table_size(pairs);
        if (square > 0 && keys_number(pairs, KEY(row_of(rows, owner), function)) == known)
            squares[row_of(rows, owner)] += square;
    }
    return squares;
}

Figure *estimates_rows(const Estimates *estimates, unsigned quantity, RowMap rows, bool of_code)
{
    g_autofree double *doubts = g_new(double, rows.count);
    Figure *figures = scale_rows(estimates, quantity, rows, doubts);
    g_autofree double *squares = of_code ? unseen_by_row(estimates, quantity, rows) : NULL;
    double anywhere = unseen_margin(estimates, quantity);
    double first = compulsory(estimates, quantity).high;
    double between = uncaught(estimates, quantity);
    for (uint32_t i = 0; i < rows.count; i++) {
        figures[i].high += first + between + (squares ? sqrt(squares[i]) : anywhere);
        figures[i].is_cold = doubts[i] + first + between > most_doubt * figures[i].value;
    }
    return figures;
}
