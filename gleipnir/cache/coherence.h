/* Keeps the private caches of several cores coherent, and remembers what each has lost by it. */
#ifndef GLEIPNIR_CACHE_COHERENCE_H
#define GLEIPNIR_CACHE_COHERENCE_H

#include "cache/level.h"

/* A line that a write took from a level, until the level holds it again. */
typedef struct Loss {
    struct Loss *next;
    const Level *level;
    uint64_t line;
    uint32_t writer;
    unsigned core;
    uint64_t written[]; /* a bit for each byte that other cores have written since */
} Loss;

static inline bool needs_coherence(const CacheConfig *cache)
{
    return !cache->is_shared && !cache->is_tlb && cache->holds != HOLDS_CODE;
}

Directory *directory_new(const HierarchyConfig *config);
void directory_free(Directory *directory);

/* A core's levels join from the top down, with whatever they hold. */
void directory_join(Directory *directory, Level *level);

/* Before and after a write enters at this level. */
void coherence_write(Level *level, const Reference *write);
void coherence_wrote(Level *level, const Reference *write);

/* The level is about to hold the line. */
void coherence_fill(Level *level, uint64_t line);

const Loss *coherence_loss(const Level *level, uint64_t line);

#endif
