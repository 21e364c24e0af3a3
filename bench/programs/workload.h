/* What the benchmark's programs share. Each takes a size, does work in proportion to it within a
 * bounded footprint, and prints a checksum, so that no work is optimised away. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline long size_argument(int argc, char **argv)
{
    if (argc == 2) {
        char *end = NULL;
        long size = strtol(argv[1], &end, 10);
        if (end != argv[1] && *end == '\0' && size >= 0)
            return size;
    }
    (void)fprintf(stderr, "usage: %s SIZE\n", argv[0]);
    exit(2);
}

/* Not rand(), whose sequence and cost depend on the C library. */
static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

#endif
