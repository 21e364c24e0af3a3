#include "cache/dinero.h"

#include "cache/hierarchy.h"
#include "cache/sets.h"

enum {
    HINT_COUNT = 4096
};

typedef struct Cache Cache;

struct Cache {
    Sets sets;
    CacheConfig config;
    DineroPolicy policy;
    bool is_plain; /* plain sets, and every policy at its default */
    Cache *below;
    DineroCounts counts;
    DineroDemand *demands; /* by owner */
    /* For the classes: a fully associative cache with the same policies, and a mask of the
     * sub-blocks of each block that it has ever missed. */
    Sets twin;
    SparseArray seen;
    uint64_t random;
    uint32_t hints[HINT_COUNT]; /* of a plain cache: where blocks were last found */
};

struct Dinero {
    Cache caches[MAX_CACHES];
    unsigned count;
    Cache *first[2]; /* for data and for code */
    uint32_t owners;
};

static void init_cache(Cache *cache, const CacheConfig *config, DineroPolicy policy, uint64_t seed)
{
    *cache = (Cache){.config = *config, .policy = policy, .random = scatter(seed)};
    sets_init(&cache->sets, config, seed, true);
    cache->is_plain = sets_are_plain(&cache->sets) && policy.fetch == 'd' && !policy.classifies &&
                      !config->writes_through && !config->skips_write_allocation;
    if (policy.classifies) {
        CacheConfig twin = *config;
        twin.ways = config->size / config->line;
        sets_init(&cache->twin, &twin, seed, true);
        sparse_init(&cache->seen, sizeof(uint64_t));
    }
}

Dinero *dinero_new(const HierarchyConfig *config, const DineroPolicy *policies)
{
    Dinero *dinero = g_new0(Dinero, 1);
    dinero->count = config->count;
    for (unsigned i = config->count; i-- > 0;) {
        Cache *cache = &dinero->caches[i];
        init_cache(cache, &config->caches[i], policies[i], config->seed + i);
        cache->below = dinero->first[cache->config.holds == HOLDS_CODE];
        for (unsigned is_fetch = 0; is_fetch < 2; is_fetch++)
            if (cache_holds(&cache->config, is_fetch))
                dinero->first[is_fetch] = cache;
    }
    dinero_reserve(dinero, 1);
    return dinero;
}

void dinero_free(Dinero *dinero)
{
    for (Cache *cache = dinero->caches; cache < dinero->caches + dinero->count; cache++) {
        sets_deinit(&cache->sets);
        sets_deinit(&cache->twin);
        sparse_deinit(&cache->seen);
        lazy_free(cache->demands);
    }
    g_free(dinero);
}

void dinero_reserve(Dinero *dinero, uint32_t owners)
{
    uint32_t old = dinero->owners;
    if (owners <= old)
        return;
    dinero->owners = MAX(owners, 2 * old);
    for (Cache *cache = dinero->caches; cache < dinero->caches + dinero->count; cache++)
        cache->demands = lazy_grow(cache->demands, old, dinero->owners, sizeof *cache->demands);
}

const DineroCounts *dinero_counts(const Dinero *dinero, unsigned cache)
{
    return &dinero->caches[cache].counts;
}

DineroDemand dinero_demand(const Dinero *dinero, unsigned cache, uint32_t owner)
{
    return owner < dinero->owners ? dinero->caches[cache].demands[owner] : (DineroDemand){0};
}

static void refer(Cache *cache, const DineroRecord *record);
static void prefetch(Cache *cache, const DineroRecord *record);

static void send_down(Cache *cache, DineroRecord record)
{
    *(record.type == DINERO_WRITE ? &cache->counts.bytes_written : &cache->counts.bytes_read) +=
        record.size;
    if (cache->below)
        refer(cache->below, &record);
}

/* Each run of dirty sub-blocks is one write, the last run first. */
static void write_back(Cache *cache, const Line *line, uint64_t dirty)
{
    const Sets *sets = &cache->sets;
    while (dirty) {
        unsigned last = 63 - __builtin_clzl(dirty), first = last;
        while (first > 0 && (dirty >> (first - 1) & 1))
            first--;
        dirty &= ~bit_span(first, last);
        uint64_t address = (line->tag - 1) * sets->line_size + (uint64_t)first * sets->sub_block;
        send_down(cache, (DineroRecord){address, (last - first + 1) * sets->sub_block, line->owner,
                                        DINERO_WRITE});
    }
}

/* The part of a reference that lies in one block. */
typedef struct {
    DineroRecord record;
    uint64_t line;
    uint64_t parts;
    bool allocates;
} Piece;

typedef struct {
    size_t slot;
    bool misses;
    bool misses_block;
    bool is_first_demand;
    Line victim;
    uint64_t victim_dirt;
} Outcome;

/* A write that does not allocate still makes its sub-blocks valid in a block that is there. */
ALWAYS_INLINE Outcome look_up(Sets *sets, const Piece *piece, bool is_plain)
{
    Outcome outcome = {.slot = sets_find(sets, piece->line, is_plain)};
    if (outcome.slot == NO_SLOT) {
        outcome.misses = outcome.misses_block = true;
        if (!piece->allocates)
            return outcome;
        outcome.slot = sets_choose(sets, piece->line, is_plain);
        outcome.victim = sets->lines[outcome.slot];
        outcome.victim_dirt = sets->parts[outcome.slot].dirty;
        sets_fill(sets, outcome.slot, piece->line, piece->record.owner, is_plain);
        sets->parts[outcome.slot] = (Parts){.valid = piece->parts};
        return outcome;
    }
    sets_touch(sets, outcome.slot, is_plain);
    if (!is_plain) {
        Parts *parts = &sets->parts[outcome.slot];
        outcome.misses = piece->parts & ~parts->valid;
        outcome.is_first_demand = !(piece->parts & parts->demanded);
        parts->valid |= piece->parts;
    }
    return outcome;
}

static void classify(Cache *cache, const Piece *piece, const Outcome *real, DineroTally *tally)
{
    Outcome twin = look_up(&cache->twin, piece, false);
    if (!real->misses)
        return;
    Cause of_parts = CAUSE_CONFLICT, of_block = CAUSE_CONFLICT;
    if (twin.misses) {
        uint64_t *seen = sparse_at(&cache->seen, piece->line);
        of_parts = piece->parts & ~*seen ? CAUSE_COMPULSORY : CAUSE_CAPACITY;
        if (twin.misses_block)
            of_block = *seen ? CAUSE_CAPACITY : CAUSE_COMPULSORY;
        *seen |= piece->parts;
    }
    tally->of_parts.classes[of_parts][piece->record.type]++;
    tally->of_blocks.classes[of_block][piece->record.type] += real->misses_block;
}

static void look_ahead(Cache *cache, const Piece *piece, const Outcome *outcome)
{
    const Sets *sets = &cache->sets;
    DineroRecord ahead = piece->record;
    ahead.size = sets->sub_block;
    ahead.address += (uint64_t)cache->config.prefetch_distance * sets->sub_block;
    ahead.address &= -(uint64_t)sets->sub_block;
    bool leaves_block = sets_line_of(sets, ahead.address, true) != piece->line;
    char fetch = cache->policy.fetch;
    if (fetch == 's' && leaves_block)
        ahead.address -= sets->line_size;
    if ((fetch == 'l' && leaves_block) || (fetch == 'm' && !outcome->misses) ||
        (fetch == 't' && !outcome->misses && !outcome->is_first_demand) ||
        draw_below(&cache->random, 100) < cache->policy.abort_percent)
        return;
    prefetch(cache, &ahead);
}

ALWAYS_INLINE void refer_to_block(Cache *cache, DineroRecord record, bool is_demand, bool is_plain)
{
    Sets *sets = &cache->sets;
    uint64_t part_mask = sets->sub_block - 1;
    bool writes = record.type == DINERO_WRITE;
    bool is_whole_write = writes && !((record.address | record.size) & part_mask);
    Piece piece = {record, sets_line_of(sets, record.address, true), 1, true};
    if (!is_plain) {
        piece.parts = sets_parts_of(sets, sets_span(sets, piece.line, record.address, record.size));
        piece.allocates = !writes || !cache->config.skips_write_allocation ||
                          (cache->policy.allocates_whole && is_whole_write);
    }
    Outcome outcome = look_up(sets, &piece, is_plain);
    if (is_plain)
        cache->hints[piece.line % HINT_COUNT] = outcome.slot;
    bool keeps_writes = is_plain || (outcome.slot != NO_SLOT && !cache->config.writes_through);
    if (keeps_writes)
        sets->parts[outcome.slot].dirty |= piece.parts & -(uint64_t)writes;
    if (!is_plain && is_demand && outcome.slot != NO_SLOT)
        sets->parts[outcome.slot].demanded |= piece.parts;

    DineroTally *tally = is_demand ? &cache->counts.demand : &cache->counts.prefetch;
    tally->fetches[record.type]++;
    cache->demands[record.owner].fetches += is_demand;
    if (!is_plain && cache->policy.classifies)
        classify(cache, &piece, &outcome, tally);
    if (outcome.misses) {
        tally->of_parts.misses[record.type]++;
        tally->of_blocks.misses[record.type] += outcome.misses_block;
        cache->demands[record.owner].misses += is_demand;
    }

    if (outcome.misses && piece.allocates && !is_whole_write) {
        uint64_t first = record.address & ~part_mask;
        uint64_t last = (record.address + record.size - 1) | part_mask;
        send_down(cache, (DineroRecord){first, last - first + 1, record.owner,
                                        writes ? DINERO_READ : record.type});
    }
    if (writes && !keeps_writes)
        send_down(cache, record);
    if (outcome.victim_dirt) {
        Line victim = outcome.victim;
        write_back(cache, &victim, outcome.victim_dirt);
    }
    if (!is_plain && is_demand && cache->policy.fetch != 'd' &&
        (record.type == DINERO_READ || record.type == DINERO_FETCH))
        look_ahead(cache, &piece, &outcome);
}

static void prefetch(Cache *cache, const DineroRecord *record)
{
    refer_to_block(cache, *record, false, false);
}

ALWAYS_INLINE void refer_to_blocks(Cache *cache, DineroRecord rest, bool is_plain)
{
    uint32_t block = cache->sets.line_size;
    for (;;) {
        DineroRecord piece = rest;
        piece.size = MIN(rest.size, block - (rest.address & (block - 1)));
        refer_to_block(cache, piece, true, is_plain);
        if (G_LIKELY(piece.size == rest.size))
            return;
        cache->counts.multi_block++;
        rest.address += piece.size;
        rest.size -= piece.size;
    }
}

static void refer(Cache *cache, const DineroRecord *record)
{
    if (cache->is_plain)
        refer_to_blocks(cache, *record, true);
    else
        refer_to_blocks(cache, *record, false);
}

static void clean(Cache *cache, size_t slot)
{
    write_back(cache, &cache->sets.lines[slot], cache->sets.parts[slot].dirty);
    cache->sets.parts[slot].dirty = 0;
}

static int compare_ages(const void *a, const void *b, void *data)
{
    const Sets *sets = data;
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    if (first / sets->ways != second / sets->ways)
        return first < second ? 1 : -1;
    return sets->ranks[first] < sets->ranks[second] ? -1 : 1;
}

/* The order shows in the next level: from the last set to the first, and in each the oldest first.
 */
static void copy_back(Cache *cache, const DineroRecord *order)
{
    Sets *sets = &cache->sets;
    if (order->size) {
        size_t slot = sets_find(sets, sets_line_of(sets, order->address, true), false);
        if (slot != NO_SLOT)
            clean(cache, slot);
        return;
    }
    g_autoptr(GArray) dirty = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t slot = 0; slot < sets_slots(sets); slot++)
        if (sets->parts[slot].dirty)
            g_array_append_val(dirty, slot);
    g_array_sort_with_data(dirty, compare_ages, sets);
    for (unsigned i = 0; i < dirty->len; i++)
        clean(cache, g_array_index(dirty, size_t, i));
}

static void discard(Sets *sets, const DineroRecord *order)
{
    size_t first = 0, end = sets_slots(sets);
    if (order->size) {
        first = sets_find(sets, sets_line_of(sets, order->address, true), false);
        end = first == NO_SLOT ? first : first + 1;
    }
    for (size_t slot = first; slot < end; slot++) {
        if (sets_holds(sets, slot)) {
            sets_remove(sets, slot);
            sets->parts[slot] = (Parts){0};
        }
    }
}

static void invalidate(Cache *cache, const DineroRecord *order)
{
    discard(&cache->sets, order);
    if (!cache->policy.classifies)
        return;
    discard(&cache->twin, order);
    if (!order->size) {
        sparse_deinit(&cache->seen);
        sparse_init(&cache->seen, sizeof(uint64_t));
        return;
    }
    /* Dinero IV forgets only the first log2(n) of n sub-blocks, at the address cut to 32 bits. */
    uint64_t *seen =
        sparse_at(&cache->seen, sets_line_of(&cache->sets, (uint32_t)order->address, true));
    *seen &= ~(uint64_t)(cache->sets.line_size / cache->sets.sub_block - 1);
}

static void obey(Dinero *dinero, const DineroRecord *order)
{
    if (order->type == DINERO_COPY_BACK)
        for (Cache *cache = dinero->first[0]; cache; cache = cache->below)
            copy_back(cache, order);
    else
        for (unsigned i = 0; i < dinero->count; i++)
            invalidate(&dinero->caches[i], order);
}

/* Most references lie in one block that a plain cache has just seen. */
ALWAYS_INLINE bool try_hint(Cache *cache, const DineroRecord *record)
{
    Sets *sets = &cache->sets;
    uint64_t line = sets_line_of(sets, record->address, true);
    size_t slot = cache->hints[line % HINT_COUNT];
    if (!cache->is_plain || sets->lines[slot].tag != line + 1 || line == UINT64_MAX ||
        (record->address & (sets->line_size - 1)) + record->size > sets->line_size)
        return false;
    cache->counts.demand.fetches[record->type]++;
    cache->demands[record->owner].fetches++;
    sets_touch(sets, slot, true);
    sets->parts[slot].dirty |= record->type == DINERO_WRITE;
    return true;
}

void dinero_run(Dinero *dinero, const DineroRecord *records, uint64_t count)
{
    for (const DineroRecord *record = records; record < records + count; record++) {
        Cache *cache = dinero->first[record->type == DINERO_FETCH];
        if (G_UNLIKELY(record->type >= DINERO_COPY_BACK))
            obey(dinero, record);
        else if (cache && G_UNLIKELY(!try_hint(cache, record)))
            refer(cache, record);
    }
}
