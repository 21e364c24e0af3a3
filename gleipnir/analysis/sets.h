/* Observes a simulation: the accesses and misses of each set of one cache, by group. */
#ifndef GLEIPNIR_ANALYSIS_SETS_H
#define GLEIPNIR_ANALYSIS_SETS_H

#include "analysis/groups.h"
#include "cache/config.h"

typedef struct {
    uint64_t accesses;
    uint64_t misses;
} SetCounts;

typedef struct {
    Stage stage;
    CacheConfig cache;
    unsigned index;
    MissMask above[2]; /* for data, and for fetches */
    Trait trait;
    unsigned fold;  /* 2^fold adjacent sets share their counts; 0 unless set before the first run */
    Groups *groups; /* NULL if the trace is empty */
    GPtrArray
        *by_group; /* a SetCounts for each set; NULL for a group that this cache never holds */
    GPtrArray *by_owner; /* the same arrays */
} Sets;

/* An access across two lines counts for the set of the first. */
Sets *sets_new(const HierarchyConfig *config, unsigned cache, Trait trait);
void sets_free(Sets *sets);

static inline uint64_t sets_columns(const Sets *sets)
{
    return ((cache_sets(&sets->cache) - 1) >> sets->fold) + 1;
}

#endif
