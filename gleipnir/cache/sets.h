/* The lines that one cache holds, and the choice of which to replace.
 *
 * A line stays in its slot, set * ways + way. Each slot has a rank: 0 if it is empty, and under
 * LRU the time of its last use, so that a hit is one store. The lowest rank is replaced.
 *
 * A function that takes `is_plain` is a template: true promises what sets_are_plain() tests.
 */
#ifndef GLEIPNIR_CACHE_SETS_H
#define GLEIPNIR_CACHE_SETS_H

#include <emmintrin.h>

#include "cache/config.h"
#include "cache/tables.h"

enum {
    MAX_NARROW_WAYS = 16, /* wider sets are not searched way by way */
    FIRST_STAMP = 2
};

#define NO_SLOT SIZE_MAX

typedef struct History History;

typedef struct {
    uint64_t tag;     /* the line's number plus 1; 0 in an empty slot */
    History *history; /* if causes are watched */
    uint32_t owner;   /* who brought it in */
    bool is_dirty;
    uint8_t cause;
    uint16_t shortcut; /* where it may have one; kept, since a miss waits for its victim's */
} Line;

/* A bit for each sub-block of a line. */
typedef struct {
    uint64_t valid;
    uint64_t demanded;
    uint64_t dirty;
} Parts;

typedef struct {
    Line *lines;
    uint64_t *stamps; /* when each slot was last used */
    uint64_t clock;   /* the next stamp */
    unsigned line_shift;
    uint32_t line_size;
    uint32_t sub_block;
    uint32_t ways;
    uint64_t set_count;
    bool masks_sets;   /* their number is a power of two */
    bool shifts_lines; /* their size is one */
    Replacement replacement;
    uint64_t *ranks;
    Parts *parts; /* NULL unless asked for */

    uint16_t *prints; /* narrow sets: a hash of each tag, to compare all ways at once */
    uint32_t way_mask;
    /* Wide sets: hash chains of slots plus 1, and for each set a tournament of the ranks. */
    uint32_t *buckets;
    uint32_t *chains;
    unsigned bucket_shift;
    uint64_t *tournaments;
    size_t leaves;

    uint8_t *turns;   /* PLRU: for each node, whether the upper half is the older */
    uint64_t *epochs; /* RRIP: the rank in each set that stands for "distant" */
    uint64_t random;
} Sets;

void sets_init(Sets *sets, const CacheConfig *config, uint64_t seed, bool with_parts);
void sets_deinit(Sets *sets);

/* Narrow LRU sets of whole lines whose size is a power of two. */
bool sets_are_plain(const Sets *sets);

void sets_remove(Sets *sets, size_t slot);

/* For the templates below. */
size_t sets_find_wide(const Sets *sets, uint64_t line);
size_t sets_choose_by_policy(Sets *sets, uint64_t set);
void sets_fill_by_policy(Sets *sets, size_t slot, uint64_t line);
void sets_promote(Sets *sets, size_t slot);

static inline size_t sets_slots(const Sets *sets)
{
    return sets->set_count * sets->ways;
}

static inline bool sets_holds(const Sets *sets, size_t slot)
{
    return sets->ranks[slot] != 0;
}

/* From 0 to limit - 1. */
static inline uint32_t draw_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

ALWAYS_INLINE uint64_t sets_line_of(const Sets *sets, uint64_t address, bool is_plain)
{
    return is_plain || sets->shifts_lines ? address >> sets->line_shift : address / sets->line_size;
}

ALWAYS_INLINE uint64_t sets_set_of(const Sets *sets, uint64_t line)
{
    return G_LIKELY(sets->masks_sets) ? line & (sets->set_count - 1) : line % sets->set_count;
}

ALWAYS_INLINE uint32_t print_of(uint64_t line)
{
    return scatter(line) >> 48 | 1;
}

/* A bit for each way of a narrow set that may hold the line. */
ALWAYS_INLINE unsigned sets_likely_ways(const Sets *sets, size_t first, uint64_t line)
{
    const __m128i *prints = (const __m128i *)(sets->prints + first);
    __m128i print = _mm_set1_epi32((int)(print_of(line) * 0x10001));
    __m128i equal = _mm_packs_epi16(_mm_cmpeq_epi16(_mm_loadu_si128(prints), print),
                                    _mm_cmpeq_epi16(_mm_loadu_si128(prints + 1), print));
    return _mm_movemask_epi8(equal) & sets->way_mask;
}

/* These two ask this machine for parts of plain sets. Out of line, gcc would drop them as having no
 * effect. */
ALWAYS_INLINE void sets_prefetch_set(const Sets *sets, uint64_t line)
{
    size_t first = sets_set_of(sets, line) * sets->ways;
    __builtin_prefetch(sets->prints + first);
    __builtin_prefetch(sets->stamps + first);
    __builtin_prefetch(sets->stamps + first + sets->ways - 1);
}

/* Once the set's prints have arrived, they tell which slot to ask for. */
ALWAYS_INLINE void sets_prefetch_line(const Sets *sets, uint64_t line)
{
    size_t first = sets_set_of(sets, line) * sets->ways;
    unsigned ways = sets_likely_ways(sets, first, line);
    __builtin_prefetch(sets->lines + first + __builtin_ctz(ways | 1U << (sets->ways - 1)));
}

ALWAYS_INLINE size_t sets_find(const Sets *sets, uint64_t line, bool is_plain)
{
    if (!is_plain && !sets->prints)
        return sets_find_wide(sets, line);
    size_t first = sets_set_of(sets, line) * sets->ways;
    for (unsigned ways = sets_likely_ways(sets, first, line); ways; ways &= ways - 1) {
        size_t slot = first + __builtin_ctz(ways);
        if (G_LIKELY(sets->lines[slot].tag == line + 1))
            return slot;
    }
    return NO_SLOT;
}

ALWAYS_INLINE bool sets_promote_on_hits(const Sets *sets)
{
    return sets->replacement == REPLACE_PLRU || sets->replacement == REPLACE_RRIP;
}

ALWAYS_INLINE void sets_touch(Sets *sets, size_t slot, bool is_plain)
{
    sets->stamps[slot] = sets->clock++;
    if (!is_plain && sets_promote_on_hits(sets))
        sets_promote(sets, slot);
}

/* Without a branch that depends on the ranks. Two at a time: below this exponent, a rank and its
 * way are the digits of a double, and those have a minimum instruction. */
ALWAYS_INLINE unsigned lowest_of(const uint64_t *ranks, unsigned ways)
{
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8), may_alias));
    const uint64_t exponent = UINT64_C(1) << 61;
    uint64_t last = ranks[ways - 1] * MAX_NARROW_WAYS + ways - 1 + exponent;
    __m128d lowest[2] = {(__m128d)(Pair){last, last}, (__m128d)(Pair){last, last}};
#pragma GCC unroll 8
    for (unsigned way = 0; way + 1 < ways; way += 2) {
        Pair pair = *(const Pair *)(ranks + way) * MAX_NARROW_WAYS +
                    (Pair){way + exponent, way + 1 + exponent};
        lowest[way / 2 % 2] = ways % 4 == 0 && way < 4
                                  ? (__m128d)pair
                                  : _mm_min_pd(lowest[way / 2 % 2], (__m128d)pair);
    }
    __m128d both = _mm_min_pd(lowest[0], lowest[1]);
    return ((Pair)_mm_min_sd(both, _mm_unpackhi_pd(both, both)))[0] % MAX_NARROW_WAYS;
}

ALWAYS_INLINE size_t sets_lowest_narrow(const Sets *sets, uint64_t set)
{
    size_t first = set * sets->ways;
    if (sets->ways == 8)
        return first + lowest_of(sets->ranks + first, 8);
    if (sets->ways == 16)
        return first + lowest_of(sets->ranks + first, 16);
    return first + lowest_of(sets->ranks + first, sets->ways);
}

/* The slot for a line that is missing. sets_fill() must follow. */
ALWAYS_INLINE size_t sets_choose(Sets *sets, uint64_t line, bool is_plain)
{
    uint64_t set = sets_set_of(sets, line);
    return is_plain ? sets_lowest_narrow(sets, set) : sets_choose_by_policy(sets, set);
}

ALWAYS_INLINE void sets_fill(Sets *sets, size_t slot, uint64_t line, uint32_t owner, bool is_plain)
{
    if (!is_plain)
        sets_fill_by_policy(sets, slot, line);
    if (is_plain || sets->prints)
        sets->prints[slot] = print_of(line);
    sets->lines[slot] = (Line){.tag = line + 1, .owner = owner};
    sets->stamps[slot] = sets->clock++;
}

/* The offsets of the bytes that a range has in one line. */
typedef struct {
    uint32_t first;
    uint32_t last;
} Span;

ALWAYS_INLINE uint64_t last_byte(uint64_t address, uint32_t size)
{
    uint64_t last = address + size - 1;
    return last < address ? UINT64_MAX : last;
}

ALWAYS_INLINE Span sets_span(const Sets *sets, uint64_t line, uint64_t address, uint32_t size)
{
    uint64_t start = line * sets->line_size;
    return (Span){MAX(address, start) - start,
                  MIN(last_byte(address, size) - start, sets->line_size - 1)};
}

ALWAYS_INLINE uint64_t sets_parts_of(const Sets *sets, Span span)
{
    if (sets->sub_block == sets->line_size)
        return 1;
    return bit_span(span.first / sets->sub_block, span.last / sets->sub_block);
}

#endif
