/* A set of times that only grows, and tells in a few steps how many of them lie after a given one.
 * It is a bitmap under a tree of counts. */
#ifndef GLEIPNIR_ANALYSIS_REUSE_HOLES_H
#define GLEIPNIR_ANALYSIS_REUSE_HOLES_H

#include <glib.h>
#include <stdint.h>

enum {
    HOLE_FAN = 16,
    MAX_HOLE_LEVELS = 7
};

typedef int32_t HoleLanes __attribute__((vector_size(32)));
typedef int32_t LooseLanes __attribute__((vector_size(32), aligned(4), may_alias));

/* For each child, the holes under its later siblings. */
typedef union {
    int32_t later[HOLE_FAN];
    HoleLanes lanes[HOLE_FAN / 8];
} HoleNode;

typedef struct {
    uint64_t *words;
    HoleNode *levels[MAX_HOLE_LEVELS];
    unsigned level_count;
    char *memory;
} Holes;

/* For times below `end`. */
static inline void holes_init(Holes *holes, uint32_t end)
{
    size_t count = end / 64 + 1;
    size_t most_nodes = count / (HOLE_FAN - 1) + MAX_HOLE_LEVELS;
    *holes = (Holes){.words = g_new0(uint64_t, count),
                     .memory = g_malloc0_n(most_nodes + 1, sizeof(HoleNode))};
    HoleNode *next = (HoleNode *)(holes->memory + -(uintptr_t)holes->memory % sizeof(HoleNode));
    while (count > 1) {
        count = (count + HOLE_FAN - 1) / HOLE_FAN;
        holes->levels[holes->level_count++] = next;
        next += count;
    }
}

static inline void holes_deinit(Holes *holes)
{
    g_free(holes->words);
    g_free(holes->memory);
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

/* Returns holes_from() as it was before. */
static inline uint32_t holes_add(Holes *holes, uint32_t time)
{
    static const int32_t ones_then_zeros[2 * HOLE_FAN] = {1, 1, 1, 1, 1, 1, 1, 1,
                                                          1, 1, 1, 1, 1, 1, 1, 1};
    uint32_t child = time / 64;
    uint32_t count = __builtin_popcountll(holes->words[child] >> time % 64);
    holes->words[child] |= UINT64_C(1) << time % 64;
    for (size_t level = 0, levels = holes->level_count; level < levels;
         level++, child /= HOLE_FAN) {
        HoleNode *node = &holes->levels[level][child / HOLE_FAN];
        const int32_t *earlier = ones_then_zeros + HOLE_FAN - child % HOLE_FAN;
        count += node->later[child % HOLE_FAN];
        node->lanes[0] += ((const LooseLanes *)earlier)[0];
        node->lanes[1] += ((const LooseLanes *)earlier)[1];
    }
    return count;
}

#endif
