/* One cache of a hierarchy, and the requests that pass between caches. */
#ifndef GLEIPNIR_CACHE_LEVEL_H
#define GLEIPNIR_CACHE_LEVEL_H

#include "cache/shadow.h"

enum {
    HINT_COUNT = 8192,
    QUEUE_SIZE = 64
};

enum {
    /* What a request does. With neither, it carries a line that has left the level above. */
    REQUEST_READS = 1,
    REQUEST_WRITES = 2,
    REQUEST_OF_CODE = 4,
    REQUEST_UNCOUNTED = 8,
    REQUEST_DIRTY = 16,   /* the line that it carries */
    REQUEST_EVICTED = 32, /* likewise; otherwise it is only written back */
};

typedef struct {
    uint64_t address;
    MissMask *misses;
    uint32_t size;
    uint32_t owner;
    unsigned flags;
} Request;

/* What is counted for one cache of the configuration, over all cores. */
typedef struct {
    Counts *counts; /* by owner; without the accesses that enter the hierarchy here */
    NumberMap pairs[PAIR_KIND_COUNT];
} Ledger;

typedef struct Directory Directory;
typedef struct Level Level;

struct Level {
    uint32_t *hints; /* first levels: by a hash of the line, the slot in which it last was */
    Sets sets;
    Shadow shadow;
    const CacheConfig *config;
    Ledger *ledger;
    MissMask bit;
    unsigned core;
    bool is_plain; /* see level_choose_path() */
    bool watches_evictions;
    Level *below[2];      /* for data and for code */
    GPtrArray *included;  /* the levels whose lines an inclusive one must hold */
    Directory *directory; /* while it is private to one of several cores */
    uint64_t *used;       /* a bit for each byte of each slot, if watched */
    SparseArray strides;  /* by owner */

    /* Where nothing above depends on the outcome, requests wait here while this machine fetches the
     * sets that they need. */
    bool defers;
    unsigned waiting;
    Request queue[QUEUE_SIZE];
};

/* `watches` holds only what applies to it. The caller links it to the others. */
Level *level_new(const CacheConfig *config, Ledger *ledger, unsigned watches, uint64_t seed);
void level_free(Level *level);

/* After its links have changed. */
void level_choose_path(Level *level);

/* Takes a reference that enters the hierarchy here. */
void level_enter(Level *level, const Reference *reference, MissMask *misses);
void level_drain(Level *level);

/* Sends the line down if it is dirty. */
void level_clean(Level *level, size_t slot);
void level_remove(Level *level, size_t slot);
void level_count_use(Level *level, size_t slot);

static inline size_t level_words_per_line(const Level *level)
{
    return ((size_t)level->sets.line_size + 63) / 64;
}

/* Neighbours stay together, and arrays a power of two apart do not collide. */
ALWAYS_INLINE uint32_t *level_hint(const Level *level, uint64_t line)
{
    return &level->hints[(line * 0x40679e37 >> 30) % HINT_COUNT];
}

/* Runs the statement after it for each line that the bytes overlap. */
#define FOR_EACH_LINE(line, sets, address, size, is_plain)                                         \
    for (uint64_t line = sets_line_of(sets, address, is_plain),                                    \
                  end_ = sets_line_of(sets, last_byte(address, size), is_plain) + 1;               \
         (line) != end_; (line)++)

#endif
