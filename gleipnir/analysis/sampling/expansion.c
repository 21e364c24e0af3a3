#include "analysis/sampling/expansion.h"

#include <math.h>

enum {
    FEWEST_WITNESSES = 3,
    GREATEST_STRETCH = 4 /* of a segment's weighted runs to its real ones, that chance explains */
};

/* Of an instruction in a whole interval, beside one in a sample. Its neighbours are much like it.
 */
static const double whole_weight = 0.2;

/* The relative standard error of a rate that rests on one sample, or on one whole interval. */
static const double lone_error = 0.25, lone_whole_error = 0.1;

static bool is_part(const Sampler *sampler, uint32_t interval)
{
    return sampler->samples[interval] && !sampler->samples[interval]->is_whole;
}

static double weight_of(const Expansion *expansion, uint32_t interval, uint32_t segment)
{
    const Sampler *sampler = expansion->sampler;
    double weight = expansion->weights[sampler->phases->of_interval[interval]];
    if (!sampler->samples[interval]->is_whole)
        return weight;
    return expansion->sights[segment].is_rare ? weight * whole_weight : 0;
}

static void add_sights(Expansion *expansion, bool whole)
{
    const Sampler *sampler = expansion->sampler;
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++) {
        if (!sampler->samples[i] || sampler->samples[i]->is_whole != whole)
            continue;
        FOR_EACH_OBSERVATION(seen, sampler->samples[i]->runs) {
            double runs = weight_of(expansion, i, seen->of) * seen->value;
            expansion->sights[seen->of].runs += runs;
            expansion->sights[seen->of].squares += runs * runs;
        }
    }
}

double expansion_unseen_part(const Expansion *expansion, uint32_t segment)
{
    double runs = expansion->sampler->segments->rows[segment].runs;
    return MAX(1 - GREATEST_STRETCH * expansion->sights[segment].runs / MAX(runs, 1), 0);
}

/* Samples that saw it unevenly count as fewer witnesses. */
static bool is_rare(const Expansion *expansion, uint32_t segment)
{
    const Sight *sight = &expansion->sights[segment];
    return sight->runs * sight->runs < FEWEST_WITNESSES * sight->squares ||
           expansion_unseen_part(expansion, segment) > 0;
}

Expansion *expansion_new(const Sampler *sampler)
{
    const Phases *phases = sampler->phases;
    const Intervals *intervals = phases->intervals;
    Expansion *expansion = g_new0(Expansion, 1);
    expansion->sampler = sampler;
    expansion->owners = stream_owners(sampler->stream);
    double counted[MAX_PHASES] = {0};
    for (uint32_t i = 0; i < intervals->count; i++) {
        const Sample *sample = sampler->samples[i];
        unsigned phase = phases->of_interval[i];
        if (sample && sample->is_whole)
            continue;
        expansion->weights[phase] += (double)(intervals->rows[i].end - intervals->rows[i].start);
        expansion->samples[phase] += sample != NULL;
        counted[phase] += sample ? (double)sample->instructions : 0;
    }
    for (unsigned phase = 0; phase < phases->count; phase++)
        expansion->weights[phase] =
            counted[phase] > 0 ? expansion->weights[phase] / counted[phase] : 1;
    expansion->sights = g_new0(Sight, sampler->segments->count);
    add_sights(expansion, false);
    for (uint32_t segment = 0; segment < sampler->segments->count; segment++)
        expansion->sights[segment].is_rare = is_rare(expansion, segment);
    add_sights(expansion, true);
    return expansion;
}

void expansion_free(Expansion *expansion)
{
    g_free(expansion->sights);
    g_free(expansion);
}

static uint32_t segment_of_owner(const Expansion *expansion, uint32_t owner)
{
    return segment_of(expansion->sampler->segments, &expansion->owners->rows[owner]);
}

/* By owner: all samples by their weights, or the whole ones as they are. The caller frees it. */
static double *sum_samples(const Expansion *expansion, const Formula *formula, bool whole)
{
    const Sampler *sampler = expansion->sampler;
    double *by_owner = g_new0(double, expansion->owners->count);
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++) {
        if (!sampler->samples[i] || (whole && !sampler->samples[i]->is_whole))
            continue;
        for (unsigned measure = 0; measure < sampler->measure_count; measure++)
            if (formula->of[measure] != 0)
                FOR_EACH_OBSERVATION(seen, sampler->samples[i]->measures[measure])
                    by_owner[seen->of] +=
                        formula->of[measure] * seen->value *
                        (whole ? 1
                               : weight_of(expansion, i, segment_of_owner(expansion, seen->of)));
    }
    return by_owner;
}

static double calibration(const Expansion *expansion, uint32_t segment)
{
    double runs = expansion->sights[segment].runs;
    return runs > 0 ? expansion->sampler->segments->rows[segment].runs / runs : 0;
}

double *expansion_by_owner(const Expansion *expansion, const Formula *formula)
{
    g_autofree double *parts = sum_samples(expansion, formula, false);
    double *by_owner = sum_samples(expansion, formula, true);
    for (uint32_t owner = 0; owner < expansion->owners->count; owner++)
        by_owner[owner] +=
            parts[owner] * calibration(expansion, segment_of_owner(expansion, owner));
    return by_owner;
}

/* What one run of a segment adds to a row. */
typedef struct {
    uint32_t row;
    uint32_t next; /* of the segment's terms; 0 after the last */
    double rate;
} Term;

typedef struct {
    double influence; /* of the sample at hand: how far the estimate falls without it */
    double previous;  /* of the sample before it in its phase */
    double variance;
    double fourth_powers;
    double sampled; /* the part of the value that was scaled up */
    uint32_t witnesses;
    uint32_t last_witness; /* an interval, plus 1 */
} RowSpread;

typedef struct {
    const Expansion *expansion;
    const Formula *formula;
    RowMap map;
    RowSpread *rows;
    GArray *terms;
    uint32_t *first_terms; /* by segment */
    double *levers;        /* likewise, for the sample at hand */
} Jackknife;

static void add_term(Jackknife *knife, uint32_t segment, uint32_t row, double rate)
{
    uint32_t *first = &knife->first_terms[segment];
    Term *latest = &g_array_index(knife->terms, Term, *first);
    if (*first && latest->row == row) {
        latest->rate += rate;
        return;
    }
    g_array_append_vals(knife->terms, &(Term){row, *first, rate}, 1);
    *first = knife->terms->len - 1;
}

static void find_values(Jackknife *knife, Scaled *scaled)
{
    const Expansion *expansion = knife->expansion;
    g_autofree double *parts = sum_samples(expansion, knife->formula, false);
    g_autofree double *wholes = sum_samples(expansion, knife->formula, true);
    for (uint32_t owner = 0; owner < expansion->owners->count; owner++) {
        uint32_t row = row_of(knife->map, owner);
        uint32_t segment = segment_of_owner(expansion, owner);
        double sampled = parts[owner] * calibration(expansion, segment);
        knife->rows[row].sampled += sampled;
        scaled[row].value += sampled + wholes[owner];
        if (sampled != 0)
            add_term(knife, segment, row, parts[owner] / expansion->sights[segment].runs);
    }
}

/* A sample moves a segment's rate by its surprise. The more of the segment's runs it has, the less
 * it can surprise, which the lever makes up for. With nearly all of them, a part of the rate itself
 * is in doubt. */
static void find_influences(Jackknife *knife, uint32_t interval)
{
    const Expansion *expansion = knife->expansion;
    const Sampler *sampler = expansion->sampler;
    const Sample *sample = sampler->samples[interval];
    const Term *terms = (const Term *)knife->terms->data;
    FOR_EACH_OBSERVATION(seen, sample->runs) {
        double weight = weight_of(expansion, interval, seen->of);
        knife->levers[seen->of] = 0;
        if (!knife->first_terms[seen->of] || weight == 0)
            continue;
        double own = weight * seen->value;
        double all = expansion->sights[seen->of].runs;
        double runs = sampler->segments->rows[seen->of].runs;
        double lever = all - own < 0.5 ? 0 : runs / sqrt(all * (all - own));
        double unchecked =
            (sample->is_whole ? lone_whole_error : lone_error) * runs * pow(own / all, 3);
        knife->levers[seen->of] = lever * weight;
        for (uint32_t i = knife->first_terms[seen->of]; i; i = terms[i].next)
            knife->rows[terms[i].row].influence += (unchecked - lever * own) * terms[i].rate;
    }
    for (unsigned measure = 0; measure < sampler->measure_count; measure++) {
        double factor = knife->formula->of[measure];
        if (factor == 0)
            continue;
        FOR_EACH_OBSERVATION(seen, sample->measures[measure]) {
            RowSpread *row = &knife->rows[row_of(knife->map, seen->of)];
            row->influence +=
                factor * seen->value * knife->levers[segment_of_owner(expansion, seen->of)];
            row->witnesses += row->last_witness != interval + 1;
            row->last_witness = interval + 1;
        }
    }
}

static void add_square(RowSpread *row, double square)
{
    row->variance += square;
    row->fourth_powers += square * square;
    row->previous = row->influence;
    row->influence = 0;
}

/* A phase's samples are spread evenly in time, so a slow drift is no error: the variance comes from
 * the differences between neighbours. */
static void add_phase(Jackknife *knife, unsigned phase)
{
    const Sampler *sampler = knife->expansion->sampler;
    double count = knife->expansion->samples[phase];
    double uncounted = 1 - 1 / knife->expansion->weights[phase];
    double share = uncounted * (count == 1 ? 1 : count / (count - 1) / 2);
    bool has_previous = count == 1;
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++) {
        if (sampler->phases->of_interval[i] != phase || !is_part(sampler, i))
            continue;
        find_influences(knife, i);
        for (RowSpread *row = knife->rows; row < knife->rows + knife->map.count; row++) {
            double step = row->influence - (count == 1 ? 0 : row->previous);
            add_square(row, has_previous ? share * step * step : 0);
        }
        has_previous = true;
    }
}

static void add_whole_samples(Jackknife *knife)
{
    const Sampler *sampler = knife->expansion->sampler;
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++) {
        if (!sampler_has_whole(sampler, i))
            continue;
        find_influences(knife, i);
        for (RowSpread *row = knife->rows; row < knife->rows + knife->map.count; row++)
            add_square(row, row->influence * row->influence);
    }
}

static double margin_of(const RowSpread *row)
{
    /* Student's t, nearly, with few degrees of freedom if a few samples make up the variance. */
    double freedom = row->variance > 0 ? row->variance * row->variance / row->fourth_powers : 1;
    double quantile = 1.96 + 2.4 / freedom;
    /* Samples may agree by chance: the next one might have found nothing, or twice as much. */
    double floor = row->sampled / pow(MAX(row->witnesses, 1), 1.5);
    return hypot(quantile * sqrt(row->variance), floor);
}

Scaled *expansion_scale(const Expansion *expansion, const Formula *formula, RowMap rows,
                        double *by_phase)
{
    const Sampler *sampler = expansion->sampler;
    g_autofree RowSpread *spreads = g_new0(RowSpread, rows.count);
    g_autoptr(GArray) terms = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Term)), 1);
    g_autofree uint32_t *first_terms = g_new0(uint32_t, sampler->segments->count);
    g_autofree double *levers = g_new0(double, sampler->segments->count);
    Jackknife knife = {expansion, formula, rows, spreads, terms, first_terms, levers};
    Scaled *scaled = g_new0(Scaled, rows.count);
    find_values(&knife, scaled);
    for (unsigned phase = 0; phase < sampler->phases->count; phase++) {
        double before = spreads->variance;
        if (terms->len > 1)
            add_phase(&knife, phase);
        if (by_phase)
            by_phase[phase] = spreads->variance - before;
    }
    add_whole_samples(&knife);
    for (uint32_t row = 0; row < rows.count; row++)
        scaled[row].margin = margin_of(&spreads[row]);
    return scaled;
}
