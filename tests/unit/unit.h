/* What every unit test includes. */
#ifndef GLEIPNIR_TESTS_UNIT_H
#define GLEIPNIR_TESTS_UNIT_H

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static inline uint32_t random_below(GRand *random, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (int32_t)limit);
}

/* Every bit length is equally likely. */
static inline uint64_t random_magnitude(GRand *random)
{
    uint64_t high = g_rand_int(random);
    return (high << 32 | g_rand_int(random)) >> random_below(random, 64);
}

#endif
