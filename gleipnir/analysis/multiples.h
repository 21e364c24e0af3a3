/* Arithmetic on sizes and alignments that need not be powers of two. */
#ifndef GLEIPNIR_ANALYSIS_MULTIPLES_H
#define GLEIPNIR_ANALYSIS_MULTIPLES_H

#include <stdint.h>

static inline uint64_t round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

uint64_t common_divisor(uint64_t a, uint64_t b);

#endif
