#include "analysis/sampling/expansion.h"

#include <math.h>

static bool is_part(const Sampler *sampler, uint32_t interval)
{
    return sampler->samples[interval] && !sampler->samples[interval]->is_whole;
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
        expansion->weights[phase] /= MAX(counted[phase], 1);
    expansion->runs = g_new0(double, sampler->segments->count);
    for (uint32_t i = 0; i < intervals->count; i++)
        if (is_part(sampler, i))
            FOR_EACH_OBSERVATION(seen, sampler->samples[i]->runs)
                expansion->runs[seen->of] +=
                    expansion->weights[phases->of_interval[i]] * seen->value;
    return expansion;
}

void expansion_free(Expansion *expansion)
{
    g_free(expansion->runs);
    g_free(expansion);
}

static uint32_t segment_of_owner(const Expansion *expansion, uint32_t owner)
{
    return segment_of(expansion->sampler->segments, &expansion->owners->rows[owner]);
}

/* By owner, over the whole samples or the others. The caller frees it. */
static double *sum_samples(const Expansion *expansion, const Formula *formula, bool whole)
{
    const Sampler *sampler = expansion->sampler;
    double *by_owner = g_new0(double, expansion->owners->count);
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++) {
        if (!sampler->samples[i] || sampler->samples[i]->is_whole != whole)
            continue;
        double weight = whole ? 1 : expansion->weights[sampler->phases->of_interval[i]];
        for (unsigned measure = 0; measure < sampler->measure_count; measure++)
            if (formula->of[measure] != 0)
                FOR_EACH_OBSERVATION(seen, sampler->samples[i]->measures[measure])
                    by_owner[seen->of] += weight * formula->of[measure] * seen->value;
    }
    return by_owner;
}

static double calibration(const Expansion *expansion, uint32_t segment)
{
    double runs = expansion->runs[segment];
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
            add_term(knife, segment, row, parts[owner] / expansion->runs[segment]);
    }
}

/* Without the sample, a segment's rate moves by the sample's surprise over the others' runs. A
 * segment that no other sample saw is lost altogether. */
static void find_influences(Jackknife *knife, uint32_t interval, double weight)
{
    const Expansion *expansion = knife->expansion;
    const Sampler *sampler = expansion->sampler;
    const Sample *sample = sampler->samples[interval];
    const Term *terms = (const Term *)knife->terms->data;
    FOR_EACH_OBSERVATION(seen, sample->runs) {
        if (!knife->first_terms[seen->of])
            continue;
        double own = weight * seen->value;
        double others = expansion->runs[seen->of] - own;
        bool is_alone = others < 0.5;
        double lever = sampler->segments->rows[seen->of].runs / (is_alone ? own : others);
        knife->levers[seen->of] = lever;
        for (uint32_t i = knife->first_terms[seen->of]; i && !is_alone; i = terms[i].next)
            knife->rows[terms[i].row].influence -= lever * own * terms[i].rate;
    }
    for (unsigned measure = 0; measure < sampler->measure_count; measure++) {
        double factor = weight * knife->formula->of[measure];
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

/* A phase's samples are spread evenly in time, so a slow drift is no error: the variance comes from
 * the differences between neighbours. */
static void add_phase(Jackknife *knife, unsigned phase)
{
    const Sampler *sampler = knife->expansion->sampler;
    double count = knife->expansion->samples[phase];
    double share = count == 1 ? 1 : count / (count - 1) / 2;
    bool has_previous = count == 1;
    for (uint32_t i = 0; i < sampler->phases->intervals->count; i++) {
        if (sampler->phases->of_interval[i] != phase || !is_part(sampler, i))
            continue;
        find_influences(knife, i, knife->expansion->weights[phase]);
        for (RowSpread *row = knife->rows; row < knife->rows + knife->map.count; row++) {
            double step = row->influence - (count == 1 ? 0 : row->previous);
            double square = has_previous ? share * step * step : 0;
            row->variance += square;
            row->fourth_powers += square * square;
            row->previous = row->influence;
            row->influence = 0;
        }
        has_previous = true;
    }
}

static double margin_of(const RowSpread *row)
{
    /* Student's t, nearly, with few degrees of freedom if a few samples make up the variance. */
    double freedom = row->variance > 0 ? row->variance * row->variance / row->fourth_powers : 1;
    double quantile = 1.96 + 2.4 / freedom;
    /* Samples may agree by chance: the next one might have found nothing, or twice as much. */
    double floor = row->sampled / MAX(row->witnesses, 1);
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
    for (uint32_t row = 0; row < rows.count; row++)
        scaled[row].margin = margin_of(&spreads[row]);
    return scaled;
}
