/* A set of times that only grows, and tells in a few steps how many of them lie after a given one.
 * It is a bitmap under a tree of counts, which lies in one array. */
#ifndef GLEIPNIR_ANALYSIS_REUSE_HOLES_H
#define GLEIPNIR_ANALYSIS_REUSE_HOLES_H

#include <glib.h>
#include <stdint.h>

enum {
    HOLE_FAN_BITS = 4,
    HOLE_FAN = 1 << HOLE_FAN_BITS,
    MAX_HOLE_LEVELS = 7
};

typedef int32_t HoleLanes __attribute__((vector_size(16)));

/* For each child, the holes under its later siblings. */
typedef union {
    int32_t later[HOLE_FAN];
    HoleLanes lanes[HOLE_FAN / 4];
} HoleNode;

typedef struct {
    uint64_t *words;
    HoleNode *levels[MAX_HOLE_LEVELS];
    unsigned level_count;
} Holes;

/* For times below `end`. */
static inline void holes_init(Holes *holes, uint32_t end)
{
    size_t count = end / 64 + 1;
    *holes = (Holes){.words = g_new0(uint64_t, count)};
    while (count > 1) {
        count = (count + HOLE_FAN - 1) / HOLE_FAN;
        holes->levels[holes->level_count++] = g_new0(HoleNode, count);
    }
}

static inline void holes_deinit(Holes *holes)
{
    g_free(holes->words);
    for (unsigned level = 0; level < holes->level_count; level++)
        g_free(holes->levels[level]);
}

/* From this time on. */
static inline uint32_t holes_from(const Holes *holes, uint32_t time)
{
    uint32_t child = time / 64;
    uint32_t count = __builtin_popcountll(holes->words[child] >> time % 64);
    for (unsigned level = 0; level < holes->level_count; level++, child /= HOLE_FAN)
        count += holes->levels[level][child / HOLE_FAN].later[child % HOLE_FAN];
    return count;
}

static inline void holes_add(Holes *holes, uint32_t time)
{
    static const HoleNode positions = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    uint32_t child = time / 64;
    holes->words[child] |= UINT64_C(1) << time % 64;
    for (unsigned level = 0; level < holes->level_count; level++, child /= HOLE_FAN) {
        HoleNode *node = &holes->levels[level][child / HOLE_FAN];
        /* A true lane is -1. */
#pragma GCC unroll 4
        for (size_t i = 0; i < G_N_ELEMENTS(node->lanes); i++)
            node->lanes[i] -= positions.lanes[i] < (int32_t)(child % HOLE_FAN);
    }
}

#endif
