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

static Ticks follow_pattern(Pattern *pattern, bool goes_on, uint64_t address, Ticks start)
{
    pattern->last = address;
    return pattern->began = goes_on ? pattern->began : start;
}

/* The earliest time at which the line is sent for. A prefetcher foresees a miss next to the last in
 * its page, and one as far from its instruction's last as that was from the one before. */
static Ticks foresee(const Cpi *cpi, TimedCore *core, const Reference *reference, Ticks start)
{
    uint64_t address = reference->address;
    Pattern *stream =
        &core->streams[(address >> STREAM_PAGE_SHIFT) * HASH_MULTIPLIER >> (64 - STREAM_BITS)];
    uint64_t lines = (address >> cpi->line_shift) - (stream->last >> cpi->line_shift);
    bool is_next = (lines != 0) & (lines + STREAM_REACH <= 2UL * STREAM_REACH);
    Ticks by_stream = follow_pattern(stream, is_next, address, start);

    __auto_type walk = &core->strides[reference->owner % STRIDE_ENTRIES];
    uint64_t stride = address - walk->pattern.last;
    bool is_in_step = (stride == walk->stride) & (stride != 0) &
                      (stride + LONGEST_STRIDE <= 2UL * LONGEST_STRIDE);
    walk->stride = stride;
    Ticks by_stride = follow_pattern(&walk->pattern, is_in_step, address, start);
    return MIN(start, MIN(by_stream, by_stride));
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
    Ticks wanted = cpi->parameters.prefetch ? foresee(cpi, core, reference, start) : start;
    *sent = MAX(*buffer, wanted);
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
