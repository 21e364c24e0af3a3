/* The description of a hierarchy of caches and TLBs. In each enum, 0 is the usual choice. */
#ifndef GLEIPNIR_CACHE_CONFIG_H
#define GLEIPNIR_CACHE_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_CACHES = 16, /* with the TLBs */
    MAX_SUB_BLOCKS = 64
};

typedef enum {
    HOLDS_BOTH,
    HOLDS_DATA,
    HOLDS_CODE,
} Holds;

typedef enum {
    REPLACE_LRU,
    REPLACE_FIFO,
    REPLACE_PLRU,
    REPLACE_RRIP,
    REPLACE_RANDOM,
} Replacement;

/* Of the lines of the levels above. */
typedef enum {
    INCLUSION_NEITHER,
    INCLUSION_INCLUSIVE,
    INCLUSION_EXCLUSIVE,
} Inclusion;

typedef enum {
    PREFETCH_NONE,
    PREFETCH_NEXT_LINE, /* after a miss, or the first use of a prefetched line */
    PREFETCH_STRIDE,
} Prefetch;

typedef struct {
    char name[8];   /* such as D1, L2, LL or DTLB */
    unsigned level; /* from 1; the TLBs have levels of their own */
    Holds holds;
    bool is_tlb;   /* a line is a page, and the size is what the entries reach */
    uint64_t size; /* sets * ways * line */
    uint32_t ways;
    uint32_t line;
    uint32_t sub_block; /* divides the line; equal to it if there are none */
    Replacement replacement;
    bool writes_through;
    bool skips_write_allocation;
    Inclusion inclusion;
    Prefetch prefetch;
    uint32_t prefetch_distance; /* in sub-blocks or strides, from 1 */
    bool is_shared;             /* by all cores; then so is every level below it */
} CacheConfig;

/* Caches by level, code before data, then the TLBs in the same order. A reference passes through
 * those that hold its kind. */
typedef struct {
    CacheConfig caches[MAX_CACHES];
    unsigned count;
    uint64_t seed; /* of random replacement */
} HierarchyConfig;

static inline uint64_t cache_sets(const CacheConfig *cache)
{
    return cache->size / cache->line / cache->ways;
}

static inline bool cache_holds(const CacheConfig *cache, bool is_fetch)
{
    return cache->holds != (is_fetch ? HOLDS_DATA : HOLDS_CODE);
}

#endif
