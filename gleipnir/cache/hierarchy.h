/* The cache model. It knows owners only as numbers. docs/cache-model.md gives its rules. */
#ifndef GLEIPNIR_CACHE_HIERARCHY_H
#define GLEIPNIR_CACHE_HIERARCHY_H

#include <stddef.h>

#include "cache/config.h"
#include "cache/reference.h"

/* What to find out beyond accesses and misses. Each costs time. */
enum {
    WATCH_CAUSES = 1,    /* in the caches that hold data; TLBs have none */
    WATCH_EVICTIONS = 2, /* likewise; with WATCH_CAUSES, conflicts too */
    WATCH_LINE_USE = 4,  /* in the first level for data */
};

typedef enum {
    CAUSE_COMPULSORY,
    CAUSE_CAPACITY,
    CAUSE_CONFLICT,
    /* Another core's write took the line away. These two need no watch. */
    CAUSE_TRUE_SHARING,
    CAUSE_FALSE_SHARING,
    CAUSE_COUNT
} Cause;

/* Of one owner in one cache, over all cores. A lower level counts the references that reach it, not
 * the write-backs and prefetches. */
typedef struct {
    uint64_t accesses;
    uint64_t misses;
    uint64_t causes[CAUSE_COUNT];
    uint64_t prefetches; /* lines that it made this cache fetch ahead */
    /* Of the lines that it brought in. */
    uint64_t write_backs;
    uint64_t fetched_bytes;
    uint64_t used_bytes;
} Counts;

typedef enum {
    PAIR_EVICTION, /* `other` pushed out a line that `victim` had brought in */
    PAIR_CONFLICT, /* `victim` had a conflict miss on a line that `other` had pushed out */
    /* `victim` missed a line that a write by `other` had taken away. */
    PAIR_TRUE_SHARING,
    PAIR_FALSE_SHARING,
    PAIR_KIND_COUNT
} PairKind;

typedef struct {
    uint32_t victim;
    uint32_t other;
    uint64_t count;
} OwnerPair;

typedef struct Hierarchy Hierarchy;
typedef struct Outlet Outlet;

/* The configuration has passed geometry_check(). */
Hierarchy *hierarchy_new(const HierarchyConfig *config, unsigned watches);
void hierarchy_free(Hierarchy *hierarchy);

/* Makes room for owners and cores below these numbers. It may be called again with larger ones, and
 * is cheap if nothing grows. */
void hierarchy_reserve(Hierarchy *hierarchy, uint32_t owners, unsigned cores);

/* `misses` is NULL, or gets an entry for each reference. */
void hierarchy_run(Hierarchy *hierarchy, const Reference *references, size_t count,
                   MissMask *misses);

/* From now on, the requests to the first cache that may fall behind go through the outlet (see
 * level.h). Runs then give no misses, and counts are not up to date until the finish. */
void hierarchy_divert(Hierarchy *hierarchy, Outlet *outlet);

/* Counts the use of the lines that are still cached. No run may follow. */
void hierarchy_finish(Hierarchy *hierarchy);

/* Between runs, all but the use of lines is up to date. All is 0 for an owner without room. */
Counts hierarchy_counts(const Hierarchy *hierarchy, unsigned cache, uint32_t owner);

/* In no order. The caller frees the result with g_free(). */
OwnerPair *hierarchy_pairs(const Hierarchy *hierarchy, unsigned cache, PairKind kind,
                           size_t *count);

#endif
