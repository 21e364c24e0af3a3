/* Tells whether a fully associative LRU cache of the same size would hold a line.
 *
 * It would if the line's last use is among the `capacity` latest last uses. So the shadow keeps no
 * lines, only a byte for each tick of the cache's clock that says whether a later use has replaced
 * that one. A hit sets one byte. The horizon, before which all is forgotten, catches up only when
 * a miss needs to know.
 */
#ifndef GLEIPNIR_CACHE_SHADOW_H
#define GLEIPNIR_CACHE_SHADOW_H

#include "cache/hierarchy.h"
#include "cache/sets.h"

/* Of a line that is not in the cache. */
struct History {
    uint64_t stamp;     /* of its last use; 0 if it never was there */
    uint32_t evictor[]; /* one, if asked for */
};

typedef struct {
    uint8_t *replaced; /* from the tick `base` on */
    uint64_t base;
    uint64_t horizon;
    uint64_t count; /* of the last uses since the horizon */
    uint64_t limit; /* the tick at which the bytes run out */
    uint64_t capacity;
    uint64_t **holders; /* for each tick, where its stamp is kept; NULL in a shadow that is off */
    SparseArray histories;
} Shadow;

/* One that is off takes shadow_use() and does nothing. */
void shadow_init(Shadow *shadow, const Sets *sets, bool is_on, bool with_evictors);
void shadow_deinit(Shadow *shadow);

/* Renumbers the stamps without gaps. It is due when the clock reaches the limit. */
void shadow_compact(Shadow *shadow, Sets *sets);

void shadow_advance(Shadow *shadow);

/* The line is taken from the cache, and from its shadow too. */
void shadow_drop(Shadow *shadow, History *history, uint64_t stamp);

/* The line with this stamp is about to get the clock's. */
ALWAYS_INLINE void shadow_use(Shadow *shadow, uint64_t stamp)
{
    uint64_t is_forgotten = stamp < shadow->horizon;
    shadow->count += is_forgotten;
    shadow->replaced[(stamp - shadow->base) & (is_forgotten - 1)] = 1;
}

/* The line is pushed out of the cache, but not out of the shadow. */
ALWAYS_INLINE void shadow_keep(Shadow *shadow, History *history, uint64_t stamp)
{
    history->stamp = stamp;
    uint64_t is_forgotten = stamp < shadow->horizon;
    shadow->holders[(stamp - shadow->base) & (is_forgotten - 1)] = &history->stamp;
}

ALWAYS_INLINE Cause shadow_cause(Shadow *shadow, const History *history)
{
    if (history->stamp >= shadow->horizon && shadow->count > shadow->capacity)
        shadow_advance(shadow);
    G_STATIC_ASSERT(CAUSE_COMPULSORY == 0 && CAUSE_CAPACITY == 1 && CAUSE_CONFLICT == 2);
    return (history->stamp != 0) + (history->stamp >= shadow->horizon);
}

#endif
