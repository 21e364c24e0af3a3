/* The loop that sees every reference. It settles most hits in the first levels by itself. */
#ifndef GLEIPNIR_CACHE_ENTRANCE_H
#define GLEIPNIR_CACHE_ENTRANCE_H

#include "cache/level.h"

/* To a first cache or a first TLB. */
typedef struct {
    Shortcut *shortcuts;
    Level *level;
    uint64_t line_mask;
    uint64_t spread;
    bool dirties_at_once; /* a write to a clean line needs no more than that */
} Gate;

/* For one kind of reference from one core. */
typedef struct {
    Gate cache;
    Gate tlb;
    uint64_t *accesses; /* by owner */
} Door;

typedef struct {
    Door doors[MAX_CORES * (REFERENCE_FETCH + 1)];
    unsigned needs; /* of the loop */
    uint64_t clock; /* see lends_clock() */
    /* Stands in where no level holds a kind, so that the loop need not ask. All addresses are
     * in its one line. */
    Level *nowhere;
    Shortcut closed; /* for a level that allows none */

} Entrance;

/* core << 2 | kind, in one load. */
ALWAYS_INLINE size_t door_of(const Reference *reference)
{
    return ((const uint8_t *)reference)[offsetof(Reference, count) - 1];
}

void entrance_init(Entrance *entrance);
void entrance_deinit(Entrance *entrance);

/* Either level may be NULL. */
void entrance_connect(Entrance *entrance, unsigned core, ReferenceKind kind, Level *cache,
                      Level *tlb, uint64_t *accesses);

/* Sets bits in `misses`, if it is not NULL. */
void entrance_run(Entrance *entrance, const Reference *references, size_t count, MissMask *misses);

#endif
