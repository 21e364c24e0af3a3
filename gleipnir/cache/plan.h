/* Puts a hierarchy together from a preset and the caches that are given. docs/caches.md has the
 * rules. */
#ifndef GLEIPNIR_CACHE_PLAN_H
#define GLEIPNIR_CACHE_PLAN_H

#include "cache/notation.h"

/* A slot is a place for a cache. Each numbered level has three: for code, for data and for both. */
enum {
    SLOTS_PER_LEVEL = 3,
    NUMBERED_LEVELS = 6,
    SLOT_LL = NUMBERED_LEVELS * SLOTS_PER_LEVEL,
    SLOT_ITLB,
    SLOT_DTLB,
    SLOT_STLB,
    SLOT_COUNT
};

extern const char *const slot_names[SLOT_COUNT];

static inline unsigned slot_of(unsigned level, Holds holds)
{
    return level * SLOTS_PER_LEVEL - 1 - holds;
}

static inline bool slot_is_tlb(unsigned slot)
{
    return slot > SLOT_LL;
}

/* A preset leaves SLOT_LL empty: its last level has a number like the others. */
typedef struct {
    CacheChoice slots[SLOT_COUNT];
} Plan;

Plan plan_default(void);

/* The result has passed geometry_check(). */
bool plan_build(const Plan *preset, const Plan *given, HierarchyConfig *config, GError **error);

#endif
