#include "analysis/sampling/allocation.h"

#include <math.h>

enum {
    /* A few samples tell a spread poorly, so the run's average counts for as many more. */
    PRIOR_SAMPLES = 2
};

/* Of one sample in each phase. */
static void temper_variances(const Phases *phases, const Demand *demand, const Quota *quotas,
                             double *variances)
{
    double spreads = 0;
    for (unsigned phase = 0; phase < phases->count; phase++)
        spreads += sqrt(demand->variances[phase] * quotas[phase].count);
    for (unsigned phase = 0; phase < phases->count; phase++) {
        double count = quotas[phase].count;
        double usual =
            (spreads > 0 ? spreads : 1) * phases->rows[phase].intervals / phases->intervals->count;
        variances[phase] =
            (count * count * demand->variances[phase] + PRIOR_SAMPLES * usual * usual) /
            (count + PRIOR_SAMPLES);
    }
}

/* Neighbouring instructions are much alike, so twice the length is not worth twice the samples. */
static double worth_of(Quota quota, Quota present)
{
    return quota.count * sqrt((double)quota.length / (double)present.length);
}

static double cost_of(Quota quota, Quota present, const Demand *demand)
{
    uint32_t kept = quota.length == present.length ? present.count : 0;
    return (quota.count - kept) * ((double)quota.length + demand->warming);
}

static Quota raised(Quota quota, const Phase *phase, const Demand *demand)
{
    if (quota.count < phase->intervals)
        quota.count++;
    else if (demand->may_lengthen && quota.length < phase->instructions / phase->intervals)
        quota.length *= 2;
    return quota;
}

void allocate_samples(const Phases *phases, const Demand *demand, Quota *quotas)
{
    double variances[MAX_PHASES];
    Quota present[MAX_PHASES];
    temper_variances(phases, demand, quotas, variances);
    double excess = 0;
    for (unsigned phase = 0; phase < phases->count; phase++) {
        present[phase] = quotas[phase];
        excess += (1 - demand->goal) * variances[phase] / quotas[phase].count;
    }
    for (double left = demand->budget; excess > 0;) {
        struct {
            unsigned phase;
            double gain, cost;
        } best = {.cost = 1};
        for (unsigned phase = 0; phase < phases->count; phase++) {
            Quota now = quotas[phase], next = raised(now, &phases->rows[phase], demand);
            double gain = variances[phase] *
                          (1 / worth_of(now, present[phase]) - 1 / worth_of(next, present[phase]));
            double cost =
                cost_of(next, present[phase], demand) - cost_of(now, present[phase], demand);
            if (cost <= left && gain * best.cost > best.gain * cost)
                best = (__typeof__(best)){phase, gain, cost};
        }
        if (best.gain <= 0)
            return;
        quotas[best.phase] = raised(quotas[best.phase], &phases->rows[best.phase], demand);
        excess -= best.gain;
        left -= best.cost;
    }
}
