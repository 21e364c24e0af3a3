#include "cache/sets.h"

/* RRIP's predictions, as distances from the rank that is replaced. Ageing a whole set is then one
 * step of its epoch. */
enum {
    RRIP_FILLED = 1,
    RRIP_HIT = 3
};

static bool is_power_of_two(uint64_t number)
{
    return (number & (number - 1)) == 0;
}

static void init_search(Sets *sets)
{
    size_t slots = sets_slots(sets);
    if (sets->ways <= MAX_NARROW_WAYS) {
        sets->prints = lazy_new(slots + MAX_NARROW_WAYS, sizeof *sets->prints);
        sets->way_mask = (1U << sets->ways) - 1;
        return;
    }
    unsigned bucket_bits = g_bit_storage(slots) + 1;
    sets->buckets = lazy_new((size_t)1 << bucket_bits, sizeof *sets->buckets);
    sets->bucket_shift = 64 - bucket_bits;
    sets->chains = lazy_new(slots, sizeof *sets->chains);
    sets->leaves = (size_t)1 << g_bit_storage(sets->ways - 1);
    sets->tournaments = lazy_new(sets->set_count * 2 * sets->leaves, sizeof *sets->tournaments);
}

void sets_init(Sets *sets, const CacheConfig *config, uint64_t seed, bool with_parts)
{
    *sets = (Sets){
        .clock = FIRST_STAMP,
        .line_shift = __builtin_ctz(config->line),
        .line_size = config->line,
        .sub_block = config->sub_block,
        .ways = config->ways,
        .set_count = cache_sets(config),
        .masks_sets = is_power_of_two(cache_sets(config)),
        .shifts_lines = is_power_of_two(config->line),
        .replacement = config->ways > 1 ? config->replacement : REPLACE_LRU,
        .random = seed,
    };
    size_t slots = sets_slots(sets);
    sets->lines = dense_new(slots, sizeof *sets->lines);
    sets->ranks = sets->stamps = dense_new(slots, sizeof *sets->stamps);
    if (sets->replacement != REPLACE_LRU)
        sets->ranks = lazy_new(slots, sizeof *sets->ranks);
    if (sets->replacement == REPLACE_PLRU)
        sets->turns = lazy_new(slots, sizeof *sets->turns);
    if (sets->replacement == REPLACE_RRIP)
        sets->epochs = lazy_new(sets->set_count, sizeof *sets->epochs);
    if (with_parts)
        sets->parts = lazy_new(slots, sizeof *sets->parts);
    init_search(sets);
}

void sets_deinit(Sets *sets)
{
    if (sets->ranks != sets->stamps)
        lazy_free(sets->ranks);
    void *arrays[] = {sets->lines,  sets->stamps,      sets->parts, sets->prints, sets->buckets,
                      sets->chains, sets->tournaments, sets->turns, sets->epochs};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        lazy_free(arrays[i]);
}

bool sets_are_plain(const Sets *sets)
{
    return sets->prints && sets->shifts_lines && sets->replacement == REPLACE_LRU &&
           sets->sub_block == sets->line_size;
}

static uint32_t *bucket_of(const Sets *sets, uint64_t line)
{
    return &sets->buckets[scatter(line) >> sets->bucket_shift];
}

size_t sets_find_wide(const Sets *sets, uint64_t line)
{
    for (uint32_t link = *bucket_of(sets, line); link; link = sets->chains[link - 1])
        if (sets->lines[link - 1].tag == line + 1)
            return link - 1;
    return NO_SLOT;
}

static void unchain(Sets *sets, size_t slot)
{
    uint32_t *link = bucket_of(sets, sets->lines[slot].tag - 1);
    while (*link != slot + 1)
        link = &sets->chains[*link - 1];
    *link = sets->chains[slot];
}

/* A node holds the lowest rank below it, as last entered. Hits only raise ranks, so they need not
 * be entered until their slot comes up as the lowest. */
static void enter_rank(Sets *sets, uint64_t set, size_t way, uint64_t rank)
{
    uint64_t *nodes = sets->tournaments + set * 2 * sets->leaves;
    for (size_t node = sets->leaves + way; node; node /= 2) {
        nodes[node] = rank;
        rank = MIN(rank, nodes[node ^ 1]);
    }
}

static size_t lowest_wide(Sets *sets, uint64_t set)
{
    const uint64_t *nodes = sets->tournaments + set * 2 * sets->leaves;
    for (;;) {
        size_t node = 1;
        while (node < sets->leaves)
            node = 2 * node + (nodes[2 * node + 1] < nodes[2 * node]);
        size_t way = node - sets->leaves;
        uint64_t rank = way < sets->ways ? sets->ranks[set * sets->ways + way] : UINT64_MAX;
        if (rank == nodes[node])
            return set * sets->ways + way;
        enter_rank(sets, set, way, rank);
    }
}

/* A node of the tree is known by the way at which it splits its range. */
static uint32_t follow_turns(const uint8_t *turns, uint32_t ways)
{
    uint32_t low = 0, high = ways;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        low = turns[middle] ? middle : low;
        high = turns[middle] ? high : middle;
    }
    return low;
}

static void turn_away(uint8_t *turns, uint32_t ways, uint32_t way)
{
    for (uint32_t low = 0, high = ways; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        turns[middle] = way < middle;
        low = way < middle ? low : middle;
        high = way < middle ? middle : high;
    }
}

size_t sets_choose_by_policy(Sets *sets, uint64_t set)
{
    size_t first = set * sets->ways;
    size_t lowest = sets->prints ? sets_lowest_narrow(sets, set) : lowest_wide(sets, set);
    if (!sets_holds(sets, lowest))
        return lowest;
    if (sets->replacement == REPLACE_PLRU)
        return first + follow_turns(sets->turns + first, sets->ways);
    if (sets->replacement == REPLACE_RANDOM)
        return first + draw_below(&sets->random, sets->ways);
    if (sets->replacement == REPLACE_RRIP)
        sets->epochs[set] = sets->ranks[lowest];
    return lowest;
}

void sets_promote(Sets *sets, size_t slot)
{
    uint64_t set = sets_set_of(sets, sets->lines[slot].tag - 1);
    size_t first = set * sets->ways;
    if (sets->turns)
        turn_away(sets->turns + first, sets->ways, slot - first);
    else
        sets->ranks[slot] = sets->epochs[set] + RRIP_HIT;
}

void sets_fill_by_policy(Sets *sets, size_t slot, uint64_t line)
{
    if (sets->buckets) {
        if (sets_holds(sets, slot))
            unchain(sets, slot);
        sets->chains[slot] = *bucket_of(sets, line);
        *bucket_of(sets, line) = slot + 1;
    }
    if (sets->parts)
        sets->parts[slot] = (Parts){0};
    uint64_t set = sets_set_of(sets, line);
    size_t first = set * sets->ways;
    if (sets->turns)
        turn_away(sets->turns + first, sets->ways, slot - first);
    sets->ranks[slot] = sets->epochs ? sets->epochs[set] + RRIP_FILLED : sets->clock;
}

void sets_remove(Sets *sets, size_t slot)
{
    if (sets->prints) {
        sets->prints[slot] = 0;
    } else {
        unchain(sets, slot);
        enter_rank(sets, slot / sets->ways, slot % sets->ways, 0);
    }
    sets->lines[slot] = (Line){0};
    sets->ranks[slot] = sets->stamps[slot] = 0;
}
