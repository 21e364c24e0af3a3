/* Tells which fetches lie in the latest line of their set on their core. A schedule needs these for
 * their time, but a cache need only count them. */
#ifndef GLEIPNIR_ANALYSIS_CODE_REPEATS_H
#define GLEIPNIR_ANALYSIS_CODE_REPEATS_H

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "cache/reference.h"

enum {
    MAX_CODE_SETS = 64
};

/* Of one core. Each is a line's number plus 1, or 0. */
typedef struct {
    uint64_t lines[MAX_CODE_SETS + 8]; /* the spare ones keep the cores in different sets here */
} LatestCode;

/* All zero finds no repeats. */
typedef struct {
    unsigned line_shift;
    uint64_t set_mask;
    uint64_t *counts; /* by owner */
    uint32_t owner_room;
} CodeRepeats;

/* The latest line of several sets together is also the latest of its own. */
static inline CodeRepeats code_repeats_for(uint32_t line_bytes, uint32_t sets)
{
    if (!sets || __builtin_popcount(line_bytes) != 1)
        return (CodeRepeats){0};
    return (CodeRepeats){.line_shift = __builtin_ctz(line_bytes),
                         .set_mask = MIN(sets & -sets, MAX_CODE_SETS) - 1};
}

static inline void code_repeats_reserve(CodeRepeats *repeats, uint32_t owners)
{
    uint32_t old = repeats->owner_room;
    if (!repeats->line_shift || owners <= old)
        return;
    repeats->owner_room = MAX(owners, MIN(2 * (uint64_t)old, UINT32_MAX));
    repeats->counts = g_renew(uint64_t, repeats->counts, repeats->owner_room);
    memset(repeats->counts + old, 0, (repeats->owner_room - old) * sizeof *repeats->counts);
}

/* Counts the fetch if it is a repeat, and returns whether it is. */
static inline bool code_repeats_take(const CodeRepeats *repeats, LatestCode *latest,
                                     const Reference *fetch)
{
    uint64_t first = (fetch->address >> repeats->line_shift) + 1;
    uint64_t last = ((fetch->address + fetch->size - 1) >> repeats->line_shift) + 1;
    uint64_t *at_first = &latest->lines[first & repeats->set_mask];
    uint64_t *at_last = &latest->lines[last & repeats->set_mask];
    if (G_UNLIKELY(last - first > 1)) {
        *latest = (LatestCode){0};
        return false;
    }
    if (G_LIKELY(*at_first == first && *at_last == last)) {
        repeats->counts[fetch->owner] += fetch->count;
        return true;
    }
    *at_first = first;
    *at_last = last;
    return false;
}

#endif
