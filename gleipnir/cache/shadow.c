#include "cache/shadow.h"

#include <string.h>

enum {
    BLOCK = sizeof(__m128i),
    TICKS_PER_LINE = 4,
    SPARE_TICKS_PER_LINE = 32, /* up to a limit: small caches get most hits */
    MAX_SPARE_TICKS = 1 << 16,
    LONG_AGO = FIRST_STAMP - 1
};

static size_t tick_count(const Shadow *shadow)
{
    return TICKS_PER_LINE * shadow->capacity +
           MIN(SPARE_TICKS_PER_LINE * shadow->capacity, MAX_SPARE_TICKS);
}

/* The byte at `base` stands for all that is forgotten. */
static void start_at(Shadow *shadow, uint64_t horizon)
{
    shadow->horizon = horizon;
    shadow->base = horizon - 1;
    shadow->limit = shadow->base + tick_count(shadow);
}

void shadow_init(Shadow *shadow, const Sets *sets, bool is_on, bool with_evictors)
{
    if (!is_on) {
        *shadow = (Shadow){.replaced = lazy_new(1, 1), .horizon = UINT64_MAX, .limit = UINT64_MAX};
        return;
    }
    *shadow = (Shadow){.capacity = sets_slots(sets)};
    shadow->replaced = lazy_new(tick_count(shadow) + BLOCK, 1);
    shadow->holders = lazy_new(tick_count(shadow), sizeof *shadow->holders);
    sparse_init(&shadow->histories, (with_evictors ? 2 : 1) * sizeof(History));
    start_at(shadow, FIRST_STAMP);
}

void shadow_deinit(Shadow *shadow)
{
    lazy_free(shadow->replaced);
    lazy_free(shadow->holders);
    sparse_deinit(&shadow->histories);
}

static __m128i block_at(const Shadow *shadow, uint64_t tick)
{
    return _mm_loadu_si128((const __m128i *)(shadow->replaced + (tick - shadow->base)));
}

static unsigned last_uses_in(__m128i block)
{
    return _mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_setzero_si128()));
}

/* Ticks yet to come look like last uses, but the horizon stops before it reaches them. */
void shadow_advance(Shadow *shadow)
{
    if (shadow->count <= shadow->capacity)
        return;
    uint64_t surplus = shadow->count - shadow->capacity;
    uint64_t horizon = shadow->horizon;
    for (;; horizon += BLOCK) {
        __m128i sums = _mm_sad_epu8(block_at(shadow, horizon), _mm_setzero_si128());
        unsigned uses = BLOCK - _mm_cvtsi128_si32(sums) - _mm_extract_epi16(sums, 4);
        if (uses > surplus)
            break;
        surplus -= uses;
    }
    unsigned uses = last_uses_in(block_at(shadow, horizon));
    for (; surplus; surplus--)
        uses &= uses - 1;
    shadow->horizon = horizon + __builtin_ctz(uses);
    shadow->count = shadow->capacity;
}

/* Stamps only grow and keep their order, so those that serve as ranks still do. */
void shadow_compact(Shadow *shadow, Sets *sets)
{
    shadow_advance(shadow);
    for (size_t slot = 0; slot < shadow->capacity; slot++)
        if (sets->stamps[slot] >= shadow->horizon)
            shadow->holders[sets->stamps[slot] - shadow->base] = &sets->stamps[slot];

    uint64_t first = sets->clock - shadow->count;
    uint64_t next = first;
    for (uint64_t tick = shadow->horizon; next < sets->clock; tick += BLOCK) {
        unsigned uses = last_uses_in(block_at(shadow, tick));
        for (; uses && next < sets->clock; uses &= uses - 1) {
            uint64_t *holder = shadow->holders[tick + __builtin_ctz(uses) - shadow->base];
            *holder = next++;
            shadow->holders[next - first] = holder;
        }
    }
    memset(shadow->replaced, 0, tick_count(shadow));
    start_at(shadow, first);
}

void shadow_drop(Shadow *shadow, History *history, uint64_t stamp)
{
    shadow_advance(shadow);
    if (stamp >= shadow->horizon) {
        shadow->replaced[stamp - shadow->base] = 1;
        shadow->count--;
    }
    history->stamp = LONG_AGO;
}
