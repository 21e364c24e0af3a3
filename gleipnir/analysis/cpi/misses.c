/* When a missing line arrives, and who pays. A miss holds one of a few buffers until then. One that
 * a prefetcher foresees starts as soon as a buffer is free, so it costs bandwidth and no latency.
 */
#include "analysis/cpi/core.h"

enum {
    PAGE_SHIFT = 12,
    STREAM_REACH = 2,     /* lines */
    LONGEST_STRIDE = 2048 /* bytes */
};

static unsigned deepest(MissMask misses)
{
    return 31 - __builtin_clz(misses);
}

/* Without a branch, which MAX might have. */
static inline double latest(double one, double other)
{
    return _mm_max_sd((Times){one}, (Times){other})[0];
}

static inline double earliest(double one, double other)
{
    return _mm_min_sd((Times){one}, (Times){other})[0];
}

void charge_suspects(Cpi *cpi, TimedCore *core)
{
    double lost = core->clocks.retired[REAL] - core->clocks.retired[IDEAL] - core->charged;
    const Suspect *end = core->suspects + core->suspect_count;
    core->suspect_count = 0;
    if (lost <= 0 || end == core->suspects)
        return;
    double waits = 0;
    for (const Suspect *suspect = core->suspects; suspect < end; suspect++)
        waits += suspect->wait;
    core->charged += lost;
    double *stalls = (double *)cpi->stalls->data;
    for (const Suspect *suspect = core->suspects; suspect < end; suspect++) {
        double share = suspect->wait * (lost / waits);
        stalls[(size_t)suspect->owner * cpi->cache_count + suspect->cache] += share;
        cpi->miss_stalls[suspect->cache] += share;
    }
}

static inline void add_suspect(TimedCore *core, uint32_t owner, unsigned cache, double start,
                               double end)
{
    double wait = end - latest(start, core->waited_until);
    core->suspects[core->suspect_count] = (Suspect){owner, cache, wait};
    core->suspect_count += wait > 0;
    core->waited_until = latest(core->waited_until, end > start ? end : 0);
}

static inline double follow_pattern(Pattern *pattern, bool goes_on, uint64_t address, double start)
{
    pattern->last = address;
    return pattern->began = (double[]){start, pattern->began}[goes_on];
}

/* The earliest time at which the line is sent for. A prefetcher foresees a miss next to the last in
 * its page, and one as far from its instruction's last as that was from the one before. */
static inline double foresee(const Cpi *cpi, TimedCore *core, const Reference *reference,
                             double start)
{
    uint64_t address = reference->address;
    Pattern *stream =
        &core->streams[(address >> PAGE_SHIFT) * HASH_MULTIPLIER >> (64 - STREAM_BITS)];
    uint64_t lines = (address >> cpi->line_shift) - (stream->last >> cpi->line_shift);
    bool is_next = (lines != 0) & (lines + STREAM_REACH <= 2UL * STREAM_REACH);
    double by_stream = follow_pattern(stream, is_next, address, start);

    Pattern *walk = &core->strides[reference->owner % STRIDE_ENTRIES];
    uint64_t stride = address - walk->last;
    bool is_in_step = (stride == walk->stride) & (stride != 0) &
                      (stride + LONGEST_STRIDE <= 2UL * LONGEST_STRIDE);
    walk->stride = stride;
    return earliest(start, earliest(by_stream, follow_pattern(walk, is_in_step, address, start)));
}

/* The TLB's model takes a translation that is still on its way for a hit. */
static inline double translate(const Cpi *cpi, TimedCore *core, const Reference *reference,
                               MissMask misses, double start)
{
    uint64_t page = reference->address >> PAGE_SHIFT;
    Arrival *arrival = &core->pages[page % PAGE_ENTRIES];
    if (!misses)
        return arrival->place == page ? latest(start, arrival->time) : start;
    *arrival = (Arrival){page, start + cpi->penalties[deepest(misses)]};
    add_suspect(core, reference->owner, deepest(misses), start, arrival->time);
    return arrival->time;
}

/* Lines come in one at a time. They may overtake each other, so this keeps only their average rate,
 * and the distance from the line before. */
static inline double take_in(TimedCore *core, double arrival, double transfer)
{
    double turn = latest(core->free_path, core->clocks.dispatched[REAL]);
    core->free_path = turn + transfer;
    arrival = latest(arrival, turn);
    if (arrival >= core->last_arrival)
        arrival = latest(arrival, core->last_arrival + transfer);
    return core->last_arrival = arrival;
}

double time_miss(Cpi *cpi, TimedCore *core, const Reference *reference, MissMask misses,
                 double start)
{
    if (G_UNLIKELY(core->suspect_count + 2 > SUSPECTS))
        charge_suspects(cpi, core);
    start = translate(cpi, core, reference, misses & cpi->tlbs, start);
    if (!(misses & ~cpi->tlbs))
        return start;
    unsigned cache = deepest(misses & ~cpi->tlbs);
    const CpiParameters *parameters = &cpi->parameters;

    double *buffer = &core->buffers[core->next_buffer];
    core->next_buffer = core->next_buffer + 1 < parameters->buffers ? core->next_buffer + 1 : 0;
    double sent =
        latest(*buffer, parameters->prefetch ? foresee(cpi, core, reference, start) : start);
    /* A line cannot be lost again before it has come. */
    uint64_t line = reference->address >> cpi->line_shift;
    Arrival *known = &core->lines[line % LINE_ENTRIES];
    if (known->place == line)
        sent = latest(sent, known->time);
    double arrival =
        take_in(core, latest(sent + cpi->penalties[cache], start), parameters->transfer);
    *buffer = arrival + parameters->l1;
    *known = (Arrival){line, arrival};

    double end = reference->kind == REFERENCE_WRITE ? latest(start, arrival - cpi->penalties[cache])
                                                    : arrival;
    add_suspect(core, reference->owner, cache, start, end);
    return end;
}
