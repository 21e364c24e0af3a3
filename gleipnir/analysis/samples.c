#include "analysis/samples.h"

void samples_init(Samples *samples, size_t capacity)
{
    *samples = (Samples){.rows = g_new(Sample, capacity),
                         .capacity = capacity,
                         .weight = 1,
                         .random = g_rand_new_with_seed(1)};
}

void samples_deinit(Samples *samples)
{
    g_free(samples->rows);
    g_rand_free(samples->random);
}

static void keep_half(Samples *samples)
{
    uint32_t coins = 0;
    samples->count /= 2;
    samples->weight *= 2;
    for (size_t i = 0; i < samples->count; i++) {
        coins = i % 32 ? coins >> 1 : g_rand_int(samples->random);
        samples->rows[i] = samples->rows[2 * i + (coins & 1)];
    }
}

/* Gaps are random, since a fixed one would fall in step with a loop. */
static uint64_t next_gap(Samples *samples)
{
    if (samples->weight == 1)
        return 1;
    return 1 + ((2 * samples->weight - 1) * g_rand_int(samples->random) >> 32);
}

void samples_take(Samples *samples, const Stretch *stretch, uint64_t offered)
{
    uint64_t skip = samples->skip;
    unsigned left = count_bits(offered);
    while (skip < left) {
        left -= skip + 1;
        for (; skip; skip--)
            offered &= offered - 1;
        unsigned at = __builtin_ctzll(offered);
        offered &= offered - 1;
        if (samples->count == samples->capacity)
            keep_half(samples);
        samples->rows[samples->count++] = (Sample){
            stretch->time + count_bits(stretch->data & ((UINT64_C(1) << at) - 1)),
            stretch->references[at].address, stretch->offsets[at], stretch->references[at].owner};
        skip = next_gap(samples) - 1;
    }
    samples->skip = skip - left;
}
