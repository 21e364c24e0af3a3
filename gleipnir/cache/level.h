/* One cache of a hierarchy, and the requests that pass between caches. */
#ifndef GLEIPNIR_CACHE_LEVEL_H
#define GLEIPNIR_CACHE_LEVEL_H

#include "cache/shadow.h"

enum {
    SHORTCUT_BITS = 13,
    MIN_SHORTCUT_LINE = 16, /* so that no two lines of one reference share a shortcut */
    QUEUE_SIZE = 256
};

enum {
    /* What a request does. With neither, it carries a line that has left the level above. */
    REQUEST_READS = 1,
    REQUEST_WRITES = 2,
    REQUEST_OF_CODE = 4,
    REQUEST_UNCOUNTED = 8,
    REQUEST_DIRTY = 16,   /* the line that it carries */
    REQUEST_EVICTED = 32, /* likewise; otherwise it is only written back */
    REQUEST_ALONE = 64,   /* a write to lines that are of no concern to other cores */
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

/* To a line of a first level, for as long as a hit on it needs nothing but a new stamp. Those for
 * writes lead only to lines that are dirty already, and of no concern to other cores.
 *
 * If other cores only need to know which bytes are written, the one for writes is watched: its end
 * is one less, and it leads to a bit for each byte instead. */
typedef struct {
    uint64_t end; /* the line's last address; 0 if closed */
    uint64_t *stamp;
} Shortcut;

/* What the stride prefetcher knows of an owner. */
typedef struct {
    uint64_t address;
    uint64_t stride;
} Stride;

/* As a bool, it says whether the level's sets are plain. */
typedef enum {
    TEMPLATE_ANY,
    TEMPLATE_PLAIN, /* see level_choose_path() */
    TEMPLATE_BARE,  /* nor is anything watched, nor has it a directory */
} Template;

typedef struct Directory Directory;
typedef struct Level Level;

typedef struct {
    Request *requests;
    uint32_t count;
    uint32_t room;
    Outlet *outlet; /* NULL if the level serves them itself */
} Queue;

struct Outlet {
    /* Takes the level's requests for level_serve_all(), and gives it an empty queue. If it `waits`,
     * all that it has ever taken is served on return. */
    void (*pass_on)(Outlet *outlet, Level *level, bool waits);
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): two threads must not share a line */
struct Level {
    Shortcut *shortcuts; /* in pairs, for reads and for writes; NULL if there are none */
    uint64_t spread;     /* see shortcut_to() */
    Sets sets;
    Shadow shadow;
    const CacheConfig *config;
    Ledger *ledger;
    MissMask bit;
    unsigned core;
    Template template;
    bool watches_evictions;
    bool is_below_another;
    Level *below[2];      /* for data and for code */
    GPtrArray *included;  /* the levels whose lines an inclusive one must hold */
    Directory *directory; /* while it is private to one of several cores */
    unsigned depth;       /* among its core's levels there */
    size_t loss_count;    /* of its lines in the directory */
    uint64_t *used;       /* a bit for each byte of each slot, if watched */
    SparseArray strides;  /* by owner */

    /* Where nothing above depends on the outcome, requests wait, so that this machine can fetch the
     * sets that they need ahead of time. The levels above touch nothing before this line. */
    _Alignas(64) bool defers;
    Queue queue;
    Request own_requests[QUEUE_SIZE];
};

/* `watches` holds only what applies to it. The caller links it to the others. */
Level *level_new(const CacheConfig *config, Ledger *ledger, unsigned watches, uint64_t seed);
void level_free(Level *level);

/* After its links have changed. */
void level_choose_path(Level *level);

/* Takes a reference that enters the hierarchy here. */
void level_enter(Level *level, const Reference *reference, MissMask *misses);

/* Returns whether a dirty line comes up from an exclusive level. */
bool level_serve(Level *level, const Request *request);

void level_serve_all(Level *level, const Request *requests, size_t count);

/* Serves the requests that wait, or passes them to its outlet. */
void level_drain(Level *level);

/* Takes an inclusive level's victim from the levels above. Returns whether it was dirty there. */
bool level_recall(Level *level, uint64_t victim);

/* Sends the line down if it is dirty. */
void level_clean(Level *level, size_t slot);
void level_remove(Level *level, size_t slot);
void level_count_use(Level *level, size_t slot);

static inline Queue level_own_queue(Level *level)
{
    return (Queue){.requests = level->own_requests, .room = QUEUE_SIZE};
}

static inline size_t level_words_per_line(const Level *level)
{
    return ((size_t)level->sets.line_size + 63) / 64;
}

/* The spread moves each line on by a little more than one pair, so that neighbours stay together
 * and arrays that lie a power of two apart do not collide. */
ALWAYS_INLINE Shortcut *shortcut_to(Shortcut *shortcuts, uint64_t spread, uint64_t end)
{
    return shortcuts + 2 * (end * spread >> (64 - SHORTCUT_BITS));
}

ALWAYS_INLINE void level_open_shortcuts(Level *level, size_t slot, bool for_writes)
{
    if (!level->shortcuts)
        return;
    Line *line = &level->sets.lines[slot];
    uint64_t end = line->tag * level->sets.line_size - 1;
    uint64_t end_for_writes = end * (for_writes & line->is_dirty);
    Shortcut *pair = shortcut_to(level->shortcuts, level->spread, end);
    line->shortcut = pair - level->shortcuts;
    pair[0].stamp = pair[1].stamp = &level->sets.stamps[slot];
    pair[0].end = end;
    pair[1].end = end_for_writes;
}

ALWAYS_INLINE void level_close_shortcuts(Level *level, size_t slot)
{
    if (!level->shortcuts)
        return;
    Shortcut *pair = level->shortcuts + level->sets.lines[slot].shortcut;
    pair[0].end = pair[1].end = 0;
}

/* Runs the statement after it for each line that the bytes overlap. */
#define FOR_EACH_LINE(line, sets, address, size, is_plain)                                         \
    for (uint64_t line = sets_line_of(sets, address, is_plain),                                    \
                  end_ = sets_line_of(sets, last_byte(address, size), is_plain) + 1;               \
         (line) != end_; (line)++)

#endif
