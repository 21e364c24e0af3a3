/* The model's caches under Dinero IV's rules of traffic and counting: a reference is cut at block
 * boundaries, and all that a cache reads or writes is a reference to the next. See docs/dinero.md.
 */
#ifndef GLEIPNIR_CACHE_DINERO_H
#define GLEIPNIR_CACHE_DINERO_H

#include "cache/config.h"

/* In the order of din's labels. */
typedef enum {
    DINERO_READ,
    DINERO_WRITE,
    DINERO_FETCH,
    DINERO_MISCELLANEOUS,
    DINERO_COPY_BACK,
    DINERO_INVALIDATE,
} DineroType;

enum {
    DINERO_ACCESS_TYPES = DINERO_COPY_BACK,
    DINERO_CLASSES = 3 /* compulsory, capacity, conflict */
};

typedef struct {
    uint64_t address;
    uint32_t size; /* 0 in an order for the whole cache */
    uint32_t owner;
    DineroType type;
} DineroRecord;

/* What a CacheConfig cannot say. */
typedef struct {
    char fetch;           /* the letter of -fetch */
    bool allocates_whole; /* writes of whole sub-blocks allocate, even if others do not */
    bool classifies;
    unsigned abort_percent;
} DineroPolicy;

typedef struct {
    uint64_t misses[DINERO_ACCESS_TYPES];
    uint64_t classes[DINERO_CLASSES][DINERO_ACCESS_TYPES];
} DineroMisses;

typedef struct {
    uint64_t fetches[DINERO_ACCESS_TYPES];
    DineroMisses of_parts;
    DineroMisses of_blocks;
} DineroTally;

/* Nothing but counts, so that two can be added word by word. */
typedef struct {
    DineroTally demand;
    DineroTally prefetch;
    uint64_t multi_block;
    uint64_t bytes_read;
    uint64_t bytes_written;
} DineroCounts;

/* A write-back belongs to the owner that brought the block in. */
typedef struct {
    uint64_t fetches;
    uint64_t misses;
} DineroDemand;

typedef struct Dinero Dinero;

/* The configuration has passed geometry_check(), and has no TLBs. There is a policy for each cache,
 * and blocks are powers of two. */
Dinero *dinero_new(const HierarchyConfig *config, const DineroPolicy *policies);
void dinero_free(Dinero *dinero);

/* Makes room for the owners below this number. There is always room for 0. */
void dinero_reserve(Dinero *dinero, uint32_t owners);

void dinero_run(Dinero *dinero, const DineroRecord *records, uint64_t count);

const DineroCounts *dinero_counts(const Dinero *dinero, unsigned cache);
DineroDemand dinero_demand(const Dinero *dinero, unsigned cache, uint32_t owner);

#endif
