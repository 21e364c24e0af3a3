/* An even, random sample of a series of accesses, in bounded memory. It holds them all until it is
 * full; then it keeps half, and takes half as many from there on. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLES_H
#define GLEIPNIR_ANALYSIS_SAMPLES_H

#include <glib.h>

#include "analysis/stage.h"

typedef struct {
    uint64_t time; /* the data accesses before it */
    uint64_t address;
    uint64_t offset;
    uint32_t owner;
} Sample;

/* Up to 64 adjacent references, of which `data` has a bit for each that is no fetch. */
typedef struct {
    const Reference *references;
    const uint64_t *offsets;
    uint64_t time; /* of the first */
    uint64_t data;
} Stretch;

typedef struct {
    Sample *rows; /* in order of time */
    size_t count;
    size_t capacity;
    uint64_t weight; /* how many accesses each stands for */
    uint64_t skip;
    GRand *random;
} Samples;

/* The capacity is even. */
void samples_init(Samples *samples, size_t capacity);
void samples_deinit(Samples *samples);

/* Without a call to the compiler's library, which plain amd64 would need. */
static inline unsigned count_bits(uint64_t bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

void samples_take(Samples *samples, const Stretch *stretch, uint64_t offered);

/* `offered` has a bit for each access of the stretch that belongs to the series. */
static inline void samples_offer(Samples *samples, const Stretch *stretch, uint64_t offered)
{
    unsigned count = count_bits(offered);
    if (samples->skip >= count)
        samples->skip -= count;
    else
        samples_take(samples, stretch, offered);
}

#endif
