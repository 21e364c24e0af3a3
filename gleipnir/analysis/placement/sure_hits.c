#include "analysis/placement/sure_hits.h"

#include "cache/tables.h"

enum {
    SIGHTING_BITS = 10,
    ZONE_BITS = 8,
    MAX_DROPPED_BYTES = 2 * GRANULE
};

/* One that is forgotten only makes the next seem the first. */
typedef struct {
    uint64_t key;
    uint32_t place; /* in the run, plus 1 */
    bool was_first;
} Sighting;

struct SureHits {
    unsigned ways;
    unsigned zone_shift; /* in granules */
    Sighting granules[1 << SIGHTING_BITS];
    Sighting zones[1 << ZONE_BITS];
    bool is_kept[MAX_RUN + 1];
};

SureHits *sure_hits_new(const CacheConfig *cache)
{
    uint64_t half_way = cache->size / cache->ways / 2;
    if (cache->replacement != REPLACE_LRU || half_way < cache->line + MAX_DROPPED_BYTES)
        return NULL;
    SureHits *self = g_new(SureHits, 1);
    self->ways = cache->ways;
    self->zone_shift = g_bit_storage(half_way / GRANULE) - 1;
    return self;
}

static void mark(SureHits *self, const Reference *references, const uint64_t *pieces, size_t count)
{
    uint32_t start = 1; /* of the stretch that stays within its zones */
    unsigned zones = 0, ways = self->ways, zone_shift = self->zone_shift;
    for (uint32_t place = 1; place <= count; place++) {
        const Reference *reference = &references[place - 1];
        self->is_kept[place] = true;
        if (reference->kind == REFERENCE_FETCH)
            continue;
        if (G_UNLIKELY(reference->size > MAX_DROPPED_BYTES)) {
            start = place + 1;
            zones = 0;
            continue;
        }
        uint64_t granule = granule_of(reference->address, pieces[place - 1]);
        Sighting *zone = &self->zones[scatter(granule >> zone_shift) >> (64 - ZONE_BITS)];
        zones += (zone->key != granule >> zone_shift) | (zone->place < start);
        *zone = (Sighting){granule >> zone_shift, place, false};
        uint32_t ends = -(uint32_t)(zones > ways);
        start += (place - start) & ends;
        zones -= ways & ends;

        uint64_t more_granules = (reference->address % GRANULE + reference->size - 1) / GRANULE;
        uint64_t key = granule * 4 + more_granules;
        Sighting *last = &self->granules[scatter(key) >> (64 - SIGHTING_BITS)];
        bool is_again = (last->key == key) & (last->place >= start);
        self->is_kept[last->place & -(uint32_t)is_again] = last->was_first;
        *last = (Sighting){key, place, !is_again};
    }
}

size_t sure_hits_drop(SureHits *self, Reference *references, uint64_t *pieces, size_t count)
{
    memset(self->granules, 0, sizeof self->granules);
    memset(self->zones, 0, sizeof self->zones);
    mark(self, references, pieces, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        references[kept] = references[i];
        pieces[kept] = pieces[i];
        kept += self->is_kept[i + 1];
    }
    return kept;
}
