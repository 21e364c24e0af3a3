/* Tells the *repeats* among accesses to data. A repeat lies in the latest line of its set, and
 * writes only if that line has been written since it became so. Most caches count it as a hit and
 * stay as they were. */
#ifndef GLEIPNIR_ANALYSIS_LATEST_LINES_H
#define GLEIPNIR_ANALYSIS_LATEST_LINES_H

#include "cache/tables.h"
#include "names/namer.h"

/* What a set's latest line is good for. Each lane holds its first address, or NO_LINE. */
enum {
    LANE_READ,
    LANE_WRITE,
    LATEST_BYTES = 16 * 1024
};

#define NO_LINE (UINT64_C(1) << 63)

typedef struct {
    uint64_t line_bytes;
    uint64_t set_mask; /* of an address */
    /* Sets lie a line apart, which saves a shift. */
    uint64_t lanes[LATEST_BYTES / sizeof(uint64_t)];
} LatestLines;

static inline void latest_forget(LatestLines *latest)
{
    for (size_t i = 0; i < G_N_ELEMENTS(latest->lanes); i++)
        latest->lanes[i] = NO_LINE;
}

/* The latest line of several sets together is also the latest of its own, so fewer sets will do. */
static inline void latest_init(LatestLines *latest, uint64_t line_bytes, uint32_t sets)
{
    latest->line_bytes = line_bytes;
    latest->set_mask = ((sets & -sets) - 1) * line_bytes % LATEST_BYTES;
    latest_forget(latest);
}

/* A site's `fit` says at how many of a line's first bytes it may start and stay in the line. */
static inline void latest_prepare(const LatestLines *latest, Site *site)
{
    uint32_t size = MAX(site->identity.size, 1);
    site->lane = site->identity.kind == STEP_LOAD ? LANE_READ : LANE_WRITE;
    site->fit = size <= latest->line_bytes ? MIN(latest->line_bytes - size + 1, UINT8_MAX) : 0;
}

ALWAYS_INLINE uint64_t *lanes_of(LatestLines *latest, uint64_t address)
{
    return (uint64_t *)((char *)latest->lanes + (address & latest->set_mask));
}

/* Without a branch: a read closes the lane for writes. */
ALWAYS_INLINE void make_latest(uint64_t *lanes, size_t lane, uint64_t line)
{
    lanes[LANE_WRITE] = NO_LINE;
    lanes[LANE_READ] = lanes[lane] = line;
}

/* As latest_pass(), for an access that does not fit. */
G_GNUC_NO_INLINE static bool pass_lines(LatestLines *latest, const Site *site, uint64_t address)
{
    bool is_repeat = true;
    uint64_t line = address & -latest->line_bytes;
    for (uint64_t end = line + (address - line) + MAX(site->identity.size, 1);
         (int64_t)(end - line) > 0; line += latest->line_bytes) {
        uint64_t *lanes = lanes_of(latest, line);
        if (lanes[site->lane] != line) {
            make_latest(lanes, site->lane, line);
            is_repeat = false;
        }
    }
    return is_repeat;
}

/* Notes the access, and returns whether it is a repeat. */
ALWAYS_INLINE bool latest_pass(LatestLines *latest, const Site *site, uint64_t address)
{
    uint64_t *lanes = lanes_of(latest, address);
    if (__builtin_expect_with_probability(address - lanes[site->lane] < site->fit, 1, 0.8))
        return true;
    uint64_t line = address & -latest->line_bytes;
    if (G_UNLIKELY(address - line >= site->fit))
        return pass_lines(latest, site, address);
    make_latest(lanes, site->lane, line);
    return false;
}

#endif
