/* Keeps the private caches of several cores coherent, and remembers what each has lost by it. */
#ifndef GLEIPNIR_CACHE_COHERENCE_H
#define GLEIPNIR_CACHE_COHERENCE_H

#include "cache/level.h"

/* A line that a write took from a level, until the level holds it again. */
typedef struct {
    uint32_t writer;
    uint32_t key;       /* the core, the cache and the line */
    uint64_t written[]; /* a bit for each byte that other cores have written since */
} Loss;

/* Side by side, since a line that many cores fight over has many. */
typedef struct {
    uint64_t pending; /* bytes that the author has written, and that the losses have yet to get */
    uint32_t count;
    uint8_t room_bits;
    uint8_t author;
    uint64_t words[];
} Losses;

/* A unit is as large as the largest private line. Its first two masks may name too many cores,
 * which costs only time: lines leave caches without notice. */
typedef struct {
    uint64_t holders;
    uint64_t writers; /* may hold it dirty */
    uint64_t losers;
    Losses *losses; /* of the lines that start in it */
} Unit;

struct Directory {
    uint64_t latest_number; /* one miss asks for its unit several times */
    Unit *latest;
    SparseArray units;
    bool lines_are_units;  /* in every level */
    bool reads_bring_dirt; /* from an exclusive level */
    bool is_plain;         /* the first but not the second, and a unit has 2^n bytes, up to 64 */
    size_t loss_words;
    Sets geometry;                            /* only the size of a line, which here is a unit */
    Level *levels[MAX_CORES][MAX_CACHES + 1]; /* each list ends in NULL */
};

static inline bool needs_coherence(const CacheConfig *cache)
{
    return !cache->is_shared && !cache->is_tlb && cache->holds != HOLDS_CODE;
}

Directory *directory_new(const HierarchyConfig *config);
void directory_free(Directory *directory);

/* A core's levels join from the top down, with whatever they hold. */
void directory_join(Directory *directory, Level *level);

/* Before a write enters at this level. Returns whether further writes to its lines will be of no
 * concern to other cores, until one of them fetches the line. */
bool coherence_write(Level *level, const Reference *write);

/* After a write that was of concern has opened the shortcut for reads. Where it can, it opens a
 * watched one for the next write. */
void coherence_watch(Level *level, size_t slot);

/* For the two functions below. */
void coherence_fill_fully(Level *level, uint64_t line);
const Loss *coherence_find_loss(const Level *level, uint64_t line);

ALWAYS_INLINE uint64_t core_bit(const Level *level)
{
    return UINT64_C(1) << level->core;
}

ALWAYS_INLINE Unit *unit_at(Directory *directory, uint64_t number)
{
    if (number != directory->latest_number) {
        directory->latest_number = number;
        directory->latest = sparse_at(&directory->units, number);
    }
    return directory->latest;
}

/* The level is about to hold the line. */
ALWAYS_INLINE void coherence_fill(Level *level, uint64_t line)
{
    if (level->directory->is_plain) {
        Unit *unit = unit_at(level->directory, line);
        unit->holders |= core_bit(level);
        if (!((unit->losers & core_bit(level)) | (unit->writers & ~core_bit(level))))
            return;
    }
    coherence_fill_fully(level, line);
}

/* NULL if there is none. It lasts until the next write or fill. */
ALWAYS_INLINE const Loss *coherence_loss(const Level *level, uint64_t line)
{
    if (level->directory->is_plain && !(unit_at(level->directory, line)->losers & core_bit(level)))
        return NULL;
    return coherence_find_loss(level, line);
}

#endif
