/* When a missing line arrives. A miss holds one of a few buffers until then. One that a prefetcher
 * would foresee starts as soon as a buffer is free, so it costs bandwidth and no latency. */
#include "analysis/cpi/core.h"

enum {
    STREAM_PAGE_SHIFT = 12,
    STREAM_REACH = 2,     /* lines */
    LONGEST_STRIDE = 2048 /* bytes */
};

static unsigned deepest(MissMask misses)
{
    return 31 - __builtin_clz(misses);
}

/* The part of the wait from `start` to `end` in which nothing older is left to wait for. */
static void charge(Cpi *cpi, TimedCore *core, uint32_t owner, unsigned cache, Ticks start,
                   Ticks end)
{
    Ticks stall = end - MIN(end, MAX(start, core->retired));
    core->retired = MAX(core->retired, end);
    cpi->miss_stalls[cache] += stall;
    g_array_index(cpi->stalls, Ticks, (size_t)owner * cpi->cache_count + cache) += stall;
}

/* It is next to the last miss in its page, or as far from its instruction's last miss as that was
 * from the one before. */
static bool is_foreseen(Cpi *cpi, TimedCore *core, const Reference *reference)
{
    uint64_t page = reference->address >> STREAM_PAGE_SHIFT;
    uint64_t line = reference->address >> cpi->line_shift;
    uint64_t *last = &core->streams[page * HASH_MULTIPLIER >> (64 - STREAM_BITS)];
    bool is_next = (line != *last) & (line - *last + STREAM_REACH <= 2UL * STREAM_REACH);
    *last = line;

    TimedOwner *owner = &g_array_index(cpi->owners, TimedOwner, reference->owner);
    uint64_t stride = reference->address - owner->last_miss;
    bool is_in_step = (stride == owner->stride) & (stride != 0) &
                      (stride + LONGEST_STRIDE <= 2UL * LONGEST_STRIDE);
    owner->last_miss = reference->address;
    owner->stride = stride;
    return cpi->parameters.prefetch & (is_next | is_in_step);
}

static Ticks translate(Cpi *cpi, TimedCore *core, const Reference *reference, MissMask misses,
                       Ticks start)
{
    if (!(misses & cpi->tlbs))
        return start;
    unsigned tlb = deepest(misses & cpi->tlbs);
    charge(cpi, core, reference->owner, tlb, start, start + cpi->penalties[tlb]);
    return start + cpi->penalties[tlb];
}

/* Returns when the line is there. `sent` is when it got its buffer. */
static Ticks bring_line(Cpi *cpi, TimedCore *core, const Reference *reference, unsigned cache,
                        Ticks start, Ticks *sent)
{
    Ticks hit = (Ticks)cpi->parameters.l1 * TICKS_PER_CYCLE;
    Ticks *buffer = &core->buffers[core->next_buffer];
    core->next_buffer = core->next_buffer + 1 < cpi->parameters.buffers ? core->next_buffer + 1 : 0;
    *sent = MAX(*buffer, is_foreseen(cpi, core, reference) ? 0 : start);
    Ticks arrival = MAX(*sent + cpi->penalties[cache], start);
    *buffer = arrival + hit;
    return arrival;
}

Ticks time_data_miss(Cpi *cpi, TimedCore *core, const Reference *reference, MissMask misses,
                     Ticks start)
{
    start = translate(cpi, core, reference, misses, start);
    if (!(misses & ~cpi->tlbs))
        return start;
    unsigned cache = deepest(misses & ~cpi->tlbs);
    Ticks sent;
    Ticks arrival = bring_line(cpi, core, reference, cache, start, &sent);
    if (reference->kind == REFERENCE_WRITE) {
        charge(cpi, core, reference->owner, cache, start, sent);
        return start;
    }
    uint64_t line = reference->address >> cpi->line_shift;
    core->lines[line % ARRIVAL_ENTRIES] = (Arrival){line, arrival};
    core->last_arrival = MAX(core->last_arrival, arrival);
    Ticks hit = (Ticks)cpi->parameters.l1 * TICKS_PER_CYCLE;
    charge(cpi, core, reference->owner, cache, start + hit, arrival + hit);
    return arrival;
}

void time_fetch_miss(Cpi *cpi, TimedCore *core, const Reference *reference, MissMask misses)
{
    Ticks start = core->dispatched = translate(cpi, core, reference, misses, core->dispatched);
    if (!(misses & ~cpi->tlbs))
        return;
    unsigned cache = deepest(misses & ~cpi->tlbs);
    Ticks sent;
    core->dispatched = bring_line(cpi, core, reference, cache, start, &sent);
    charge(cpi, core, reference->owner, cache, start, core->dispatched);
}
