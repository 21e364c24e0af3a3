/* Drops references that hit an LRU cache, and leave no mark on it, under every placement.
 *
 * Half a way of one piece has at most one line in each set. So while the references stay within as
 * many such zones as there are ways, no line that they touch is replaced. Then only the first touch
 * of a granule can miss, and only the last decides the order of its set.
 */
#ifndef GLEIPNIR_ANALYSIS_PLACEMENT_SURE_HITS_H
#define GLEIPNIR_ANALYSIS_PLACEMENT_SURE_HITS_H

#include "analysis/placement/pieces.h"
#include "cache/config.h"

typedef struct SureHits SureHits;

/* The cache ignores repeats, and its line is a power of 2. NULL if no more than those can be
 * dropped. The caller frees it with g_free(). */
SureHits *sure_hits_new(const CacheConfig *cache);

/* Of one core's references, with the piece of each. Returns how many are left. */
size_t sure_hits_drop(SureHits *self, Reference *references, uint64_t *pieces, size_t count);

/* Tells the bytes of one piece from those of another that held them at another time. */
static inline uint64_t granule_of(uint64_t address, uint64_t piece)
{
    return address / GRANULE + (piece << 44);
}

#endif
