/* The rules of docs/cache-model.md as plainly as they can be written: every search is linear, the
 * shadow is a list, bytes are flags, and nothing is put off. */
#ifndef GLEIPNIR_TESTS_PLAIN_HIERARCHY_H
#define GLEIPNIR_TESTS_PLAIN_HIERARCHY_H

#include <glib.h>
#include <string.h>

#include "cache/hierarchy.h"

enum {
    PLAIN_OWNERS = 16,
    PLAIN_CORES = 4,
    PLAIN_LINE = 128
};

typedef struct {
    bool is_held, is_dirty;
    uint64_t line, filled, touched;
    unsigned owner, prediction;
    Cause cause;
    bool valid[PLAIN_LINE], demanded[PLAIN_LINE], used[PLAIN_LINE]; /* by byte */
} PlainWay;

typedef struct {
    gint64 line;
    bool was_held, is_lost;
    unsigned evictor, writer;
    bool written[PLAIN_LINE];
} PlainPast;

typedef struct Plain Plain;

typedef struct {
    Plain *all;
    const CacheConfig *config;
    unsigned index, core, watches;
    PlainWay *ways;
    GQueue shadow; /* of PlainPast, the latest first */
    GHashTable *pasts;
    uint64_t random, addresses[PLAIN_OWNERS], strides[PLAIN_OWNERS];
} PlainCache;

struct Plain {
    const HierarchyConfig *config;
    PlainCache caches[PLAIN_CORES][MAX_CACHES];
    Counts counts[MAX_CACHES][PLAIN_OWNERS];
    uint64_t pairs[MAX_CACHES][PAIR_KIND_COUNT][PLAIN_OWNERS][PLAIN_OWNERS];
    uint64_t time;
    MissMask misses;
};

typedef struct {
    uint64_t first, last;
    unsigned owner;
    bool is_fetch, reads, writes, is_counted;
} PlainAccess;

static PlainCache *plain_next(Plain *all, unsigned core, unsigned from, bool is_tlb, bool is_fetch)
{
    for (unsigned i = from; i < all->config->count; i++) {
        const CacheConfig *config = &all->config->caches[i];
        if (config->is_tlb == is_tlb && cache_holds(config, is_fetch))
            return &all->caches[config->is_shared ? 0 : core][i];
    }
    return NULL;
}

static PlainCache *plain_below(PlainCache *cache, bool is_fetch)
{
    return plain_next(cache->all, cache->core, cache->index + 1, cache->config->is_tlb, is_fetch);
}

static bool plain_is_exclusive(const PlainCache *cache)
{
    return cache && cache->config->inclusion == INCLUSION_EXCLUSIVE;
}

static bool plain_is_coherent(const PlainCache *cache)
{
    return !cache->config->is_shared && !cache->config->is_tlb &&
           cache->config->holds != HOLDS_CODE;
}

static Counts *plain_counts(PlainCache *cache, unsigned owner)
{
    return &cache->all->counts[cache->index][owner];
}

static PlainWay *plain_set(PlainCache *cache, uint64_t line)
{
    return cache->ways + line % cache_sets(cache->config) * cache->config->ways;
}

static PlainWay *plain_find(PlainCache *cache, uint64_t line)
{
    PlainWay *set = plain_set(cache, line);
    for (unsigned i = 0; i < cache->config->ways; i++)
        if (set[i].is_held && set[i].line == line)
            return &set[i];
    return NULL;
}

static PlainPast *plain_past(PlainCache *cache, uint64_t line)
{
    PlainPast *past = g_hash_table_lookup(cache->pasts, &line);
    if (!past) {
        past = g_new0(PlainPast, 1);
        past->line = (gint64)line;
        g_hash_table_add(cache->pasts, past);
    }
    return past;
}

/* The offsets in a line, widened to multiples of `unit`. */
#define PLAIN_FOR_BYTES(at, cache, number, access, unit)                                           \
    for (uint64_t at =                                                                             \
             (MAX((access).first, (number) * (cache)->config->line) % (cache)->config->line) /     \
             (unit) * (unit);                                                                      \
         (at) < (cache)->config->line &&                                                           \
         (number) * (cache)->config->line + (at) / (unit) * (unit) <= (access).last;               \
         (at)++)

#define PLAIN_FOR_LINES(number, cache, access)                                                     \
    for (uint64_t number = (access).first / (cache)->config->line;                                 \
         (number) <= (access).last / (cache)->config->line; (number)++)

static PlainAccess plain_whole(const PlainCache *cache, uint64_t line, unsigned owner)
{
    uint32_t size = cache->config->line;
    return (PlainAccess){line * size, line * size + size - 1, owner,
                         .is_fetch = cache->config->holds == HOLDS_CODE};
}

static void plain_count_use(PlainCache *cache, const PlainWay *way)
{
    for (unsigned i = 0; (cache->watches & WATCH_LINE_USE) && i < cache->config->line; i++) {
        plain_counts(cache, way->owner)->fetched_bytes += way->valid[i];
        plain_counts(cache, way->owner)->used_bytes += way->used[i];
    }
}

static void plain_remove(PlainCache *cache, PlainWay *way)
{
    plain_count_use(cache, way);
    g_queue_remove(&cache->shadow, plain_past(cache, way->line));
    way->is_held = false;
}

static PlainWay *plain_store(PlainCache *cache, uint64_t line, PlainAccess access, Cause cause);
static Cause plain_cause(PlainCache *cache, uint64_t line, PlainAccess access);

static void plain_take_line(PlainCache *cache, PlainAccess access, bool is_dirty, bool is_victim)
{
    if (!cache)
        return;
    bool passes_on = cache->config->writes_through;
    PLAIN_FOR_LINES(line, cache, access) {
        PlainWay *way = plain_find(cache, line);
        if (is_victim && plain_is_exclusive(cache)) {
            way = plain_store(cache, line, access, plain_cause(cache, line, access));
            memset(way->valid, true, sizeof way->valid);
        }
        passes_on |= !way;
        if (way && !cache->config->writes_through)
            way->is_dirty |= is_dirty;
    }
    if (passes_on && is_dirty)
        plain_take_line(plain_below(cache, access.is_fetch), access, true, false);
}

static void plain_send_line(PlainCache *cache, PlainWay *way, bool is_victim)
{
    PlainAccess access = plain_whole(cache, way->line, way->owner);
    plain_counts(cache, way->owner)->write_backs += way->is_dirty;
    plain_take_line(plain_below(cache, access.is_fetch), access, way->is_dirty, is_victim);
    way->is_dirty = false;
}

static void plain_recall(PlainCache *cache, PlainWay *victim)
{
    PlainAccess whole = plain_whole(cache, victim->line, 0);
    for (unsigned n = 0; n < PLAIN_CORES * cache->index; n++) {
        PlainCache *above = &cache->all->caches[n / cache->index][n % cache->index];
        if (above->config->is_tlb != cache->config->is_tlb ||
            (above->config->holds | cache->config->holds) == (HOLDS_CODE | HOLDS_DATA) ||
            (!cache->config->is_shared && above->core != cache->core))
            continue;
        PLAIN_FOR_LINES(line, above, whole) {
            PlainWay *way = plain_find(above, line);
            if (way) {
                plain_counts(above, way->owner)->write_backs += way->is_dirty;
                victim->is_dirty |= way->is_dirty;
                plain_remove(above, way);
            }
        }
    }
}

/* What other cores have of these bytes is written back; a write also takes it away. */
static void plain_snoop(Plain *all, unsigned core, PlainAccess access)
{
    for (unsigned n = 0; n < PLAIN_CORES * all->config->count; n++) {
        PlainCache *other = &all->caches[n / all->config->count][n % all->config->count];
        if (other->core == core || !plain_is_coherent(other))
            continue;
        PLAIN_FOR_LINES(line, other, access) {
            PlainWay *way = plain_find(other, line);
            if (way)
                plain_send_line(other, way, false);
            if (!access.writes)
                continue;
            PlainPast *past = plain_past(other, line);
            if (way) {
                plain_remove(other, way);
                *past = (PlainPast){past->line, true, true, .writer = access.owner};
            }
            PLAIN_FOR_BYTES(at, other, line, access, 1)
                past->written[at] = true;
        }
    }
}

static PlainWay *plain_older_half(PlainWay *set, unsigned count)
{
    if (count == 1)
        return set;
    unsigned latest = 0;
    for (unsigned i = 0; i < count; i++)
        if (set[i].touched > set[latest].touched)
            latest = i;
    unsigned half = count / 2;
    return latest < half ? plain_older_half(set + half, count - half) : plain_older_half(set, half);
}

static PlainWay *plain_distant(PlainWay *set, unsigned ways)
{
    for (;;) {
        for (unsigned i = 0; i < ways; i++)
            if (set[i].prediction == 3)
                return &set[i];
        for (unsigned i = 0; i < ways; i++)
            set[i].prediction++;
    }
}

static PlainWay *plain_choose(PlainCache *cache, PlainWay *set)
{
    unsigned ways = cache->config->ways;
    Replacement replacement = cache->config->replacement;
    PlainWay *oldest = set;
    for (PlainWay *way = set; way < set + ways; way++) {
        if (!way->is_held)
            return way;
        if (replacement == REPLACE_FIFO ? way->filled < oldest->filled
                                        : way->touched < oldest->touched)
            oldest = way;
    }
    if (replacement == REPLACE_RANDOM) {
        cache->random = cache->random * 6364136223846793005 + 1442695040888963407;
        return set + ((cache->random >> 32) * ways >> 32);
    }
    if (replacement == REPLACE_PLRU)
        return plain_older_half(set, ways);
    return replacement == REPLACE_RRIP ? plain_distant(set, ways) : oldest;
}

static void plain_evict(PlainCache *cache, PlainWay *way, unsigned evictor)
{
    if (cache->watches & WATCH_EVICTIONS)
        cache->all->pairs[cache->index][PAIR_EVICTION][way->owner][evictor]++;
    plain_past(cache, way->line)->evictor = evictor;
    plain_count_use(cache, way);
    if (cache->config->inclusion == INCLUSION_INCLUSIVE)
        plain_recall(cache, way);
    plain_send_line(cache, way, true);
}

static PlainWay *plain_store(PlainCache *cache, uint64_t line, PlainAccess access, Cause cause)
{
    PlainPast *past = plain_past(cache, line);
    PlainWay *way = plain_find(cache, line);
    if (way) {
        way->prediction = 0;
    } else {
        if (plain_is_coherent(cache))
            plain_snoop(cache->all, cache->core, plain_whole(cache, line, 0));
        way = plain_choose(cache, plain_set(cache, line));
        if (way->is_held)
            plain_evict(cache, way, access.owner);
        *way =
            (PlainWay){true, false, line, ++cache->all->time, 0, access.owner, 2, .cause = cause};
        past->was_held = true;
        past->is_lost = false;
    }
    way->touched = ++cache->all->time;
    g_queue_remove(&cache->shadow, past);
    g_queue_push_head(&cache->shadow, past);
    if (cache->shadow.length > cache->config->size / cache->config->line)
        g_queue_pop_tail(&cache->shadow);
    return way;
}

static Cause plain_cause(PlainCache *cache, uint64_t line, PlainAccess access)
{
    const PlainWay *way = plain_find(cache, line);
    PlainPast *past = plain_past(cache, line);
    if (past->is_lost) {
        PLAIN_FOR_BYTES(at, cache, line, access, 1)
            if (past->written[at])
                return CAUSE_TRUE_SHARING;
        return CAUSE_FALSE_SHARING;
    }
    if (!(cache->watches & WATCH_CAUSES))
        return CAUSE_COUNT;
    if (way)
        return way->cause <= CAUSE_CONFLICT ? way->cause : CAUSE_CAPACITY;
    if (!past->was_held)
        return CAUSE_COMPULSORY;
    return g_queue_find(&cache->shadow, past) ? CAUSE_CONFLICT : CAUSE_CAPACITY;
}

static void plain_count_miss(PlainCache *cache, uint64_t line, unsigned owner, Cause cause)
{
    const PlainPast *past = plain_past(cache, line);
    uint64_t(*pairs)[PLAIN_OWNERS][PLAIN_OWNERS] = cache->all->pairs[cache->index];
    cache->all->misses |= 1U << cache->index;
    plain_counts(cache, owner)->misses++;
    if (cause != CAUSE_COUNT)
        plain_counts(cache, owner)->causes[cause]++;
    if (cause == CAUSE_CONFLICT && (cache->watches & WATCH_EVICTIONS) && !plain_find(cache, line))
        pairs[PAIR_CONFLICT][owner][past->evictor]++;
    if (cause == CAUSE_TRUE_SHARING)
        pairs[PAIR_TRUE_SHARING][owner][past->writer]++;
    if (cause == CAUSE_FALSE_SHARING)
        pairs[PAIR_FALSE_SHARING][owner][past->writer]++;
}

static bool plain_has(PlainCache *cache, uint64_t line, PlainAccess access)
{
    const PlainWay *way = plain_find(cache, line);
    PLAIN_FOR_BYTES(at, cache, line, access, 1)
        if (!way || !way->valid[at])
            return false;
    return true;
}

static bool plain_access(PlainCache *cache, PlainAccess access);

static void plain_prefetch(PlainCache *cache, uint64_t address, PlainAccess cause)
{
    uint32_t part = cache->config->sub_block;
    uint64_t line = address / cache->config->line, first = address / part * part;
    PlainAccess access = {first, first + part - 1, cause.owner, cause.is_fetch, .reads = true};
    if (plain_has(cache, line, access))
        return;
    plain_counts(cache, access.owner)->prefetches++;
    bool is_dirty = plain_access(plain_below(cache, access.is_fetch), access);
    PlainWay *way = plain_store(cache, line, access, plain_cause(cache, line, access));
    way->is_dirty |= is_dirty;
    PLAIN_FOR_BYTES(at, cache, line, access, 1)
        way->valid[at] = true;
}

static void plain_look_ahead(PlainCache *cache, PlainAccess access, bool is_first_use)
{
    uint64_t distance = cache->config->prefetch_distance;
    if (cache->config->prefetch == PREFETCH_NEXT_LINE && is_first_use)
        plain_prefetch(cache, access.last + distance * cache->config->sub_block, access);
    uint64_t stride = access.first - cache->addresses[access.owner];
    if (cache->config->prefetch != PREFETCH_STRIDE || stride == 0)
        return;
    if (stride == cache->strides[access.owner])
        plain_prefetch(cache, access.first + distance * stride, access);
    cache->addresses[access.owner] = access.first;
    cache->strides[access.owner] = stride;
}

static bool plain_fetch(PlainCache *cache, uint64_t line, PlainAccess onward, bool is_first_miss)
{
    PlainCache *below = plain_below(cache, onward.is_fetch);
    if (!plain_is_exclusive(below))
        return is_first_miss && plain_access(below, onward);
    PlainAccess whole = plain_whole(cache, line, 0);
    onward.first = MAX(onward.first, whole.first);
    onward.last = MIN(onward.last, whole.last);
    onward.is_counted &= is_first_miss;
    return plain_access(below, onward);
}

/* Returns whether any of it is used for the first time. */
static bool plain_use(PlainCache *cache, PlainWay *way, PlainAccess access)
{
    bool is_first_use = false;
    PLAIN_FOR_BYTES(at, cache, way->line, access, cache->config->sub_block) {
        is_first_use |= !way->demanded[at];
        way->valid[at] = way->demanded[at] = true;
    }
    PLAIN_FOR_BYTES(at, cache, way->line, access, 1)
        way->used[at] = true;
    return is_first_use;
}

/* Returns whether a dirty line moves up. */
static bool plain_access(PlainCache *cache, PlainAccess access)
{
    if (!cache)
        return false;
    const CacheConfig *config = cache->config;
    bool hands_up = plain_is_exclusive(cache) && access.reads;
    bool allocates =
        !plain_is_exclusive(cache) && (access.reads || !config->skips_write_allocation);
    bool keeps_write = access.writes && !config->writes_through && !hands_up;
    PlainAccess onward = access;
    onward.reads |= allocates;
    onward.writes &= !(allocates && keeps_write);

    bool has_missed = false, is_first_use = false, dirt_moves_up = false;
    plain_counts(cache, access.owner)->accesses += access.is_counted;
    PLAIN_FOR_LINES(line, cache, access) {
        bool hits = plain_has(cache, line, access), came_dirty = false;
        bool was_there = plain_find(cache, line);
        Cause cause = hits ? CAUSE_COUNT : plain_cause(cache, line, access);
        if (!hits && !has_missed && access.is_counted)
            plain_count_miss(cache, line, access.owner, cause);
        if (!hits)
            came_dirty = plain_fetch(cache, line, onward, !has_missed);
        has_missed |= !hits;
        if (hits && hands_up) {
            PlainWay *way = plain_find(cache, line);
            dirt_moves_up |= way->is_dirty;
            is_first_use |= !way->demanded[0];
            plain_remove(cache, way);
        } else if (hits || allocates) {
            PlainWay *way = plain_store(cache, line, access,
                                        was_there ? plain_cause(cache, line, access) : cause);
            way->is_dirty |= keeps_write || came_dirty;
            is_first_use |= plain_use(cache, way, access);
        } else {
            dirt_moves_up |= came_dirty;
        }
    }
    onward.reads = false;
    if (access.writes && !keeps_write && !has_missed)
        plain_access(plain_below(cache, access.is_fetch), onward);
    if (access.is_counted)
        plain_look_ahead(cache, access, has_missed || is_first_use);
    return dirt_moves_up;
}

static MissMask plain_run(Plain *all, const Reference *reference)
{
    bool is_fetch = reference->kind == REFERENCE_FETCH;
    all->misses = 0;
    for (unsigned is_tlb = 0; is_tlb < 2; is_tlb++) {
        PlainCache *first = plain_next(all, reference->core, 0, is_tlb, is_fetch);
        PlainAccess access = {
            reference->address,
            reference->address + reference->size - 1,
            reference->owner,
            is_fetch,
            .reads = is_tlb || reference->kind != REFERENCE_WRITE,
            .writes = !is_tlb && !is_fetch && reference->kind != REFERENCE_READ,
            .is_counted = true,
        };
        if (access.writes)
            plain_snoop(all, reference->core, access);
        if (first)
            plain_counts(first, access.owner)->accesses += reference->count - 1;
        plain_access(first, access);
    }
    return all->misses;
}

static Plain *plain_new(const HierarchyConfig *config, unsigned watches)
{
    Plain *all = g_new0(Plain, 1);
    all->config = config;
    for (unsigned n = 0; n < PLAIN_CORES * config->count; n++) {
        unsigned core = n / config->count, i = n % config->count;
        const CacheConfig *own = &config->caches[i];
        PlainCache *cache = &all->caches[core][i];
        *cache = (PlainCache){
            all,
            own,
            i,
            core,
            own->is_tlb || own->holds == HOLDS_CODE ? 0 : watches,
            g_new0(PlainWay, own->size / own->line),
            .pasts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
            .random = config->seed * 0x9e3779b97f4a7c15 + (uint64_t)core * MAX_CACHES + i,
        };
        if (plain_next(all, core, 0, false, false) != cache)
            cache->watches &= ~WATCH_LINE_USE;
    }
    return all;
}

/* The counts remain. */
static void plain_finish(Plain *all)
{
    for (unsigned n = 0; n < PLAIN_CORES * all->config->count; n++) {
        PlainCache *cache = &all->caches[n / all->config->count][n % all->config->count];
        for (uint64_t i = 0; i < cache->config->size / cache->config->line; i++)
            if (cache->ways[i].is_held)
                plain_count_use(cache, &cache->ways[i]);
        g_free(cache->ways);
        g_queue_clear(&cache->shadow);
        g_hash_table_unref(cache->pasts);
    }
}

#endif
