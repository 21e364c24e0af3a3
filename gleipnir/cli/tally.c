/* Adding to a counter waits for the last addition, and neighbouring accesses mostly share one. So
 * each counter has several copies, which take turns. */
#include "cli/tally.h"

#include <glib.h>

enum {
    COPIES = 4
};

struct Tally {
    uint64_t counters[2 << 16][COPIES]; /* by key_of(); only a few pages are ever touched */
};

/* The kind and the segment come in one load. */
static size_t key_of(const gleipnir_access *access)
{
    size_t both = (uint16_t)(access->kind | (uint8_t)access->segment << 8);
    return 2 * both + (access->variable == 0);
}

Tally *tally_new(void)
{
    return g_new0(Tally, 1);
}

void tally_free(Tally *tally)
{
    g_free(tally);
}

void tally_add(Tally *tally, const gleipnir_access *accesses, size_t count)
{
    for (; count >= COPIES; count -= COPIES) {
#pragma GCC unroll 4
        for (size_t copy = 0; copy < COPIES; copy++)
            tally->counters[key_of(accesses++)][copy]++;
    }
    for (size_t copy = 0; copy < count; copy++)
        tally->counters[key_of(accesses++)][copy]++;
}

SegmentTally tally_of_segment(const Tally *tally, char segment)
{
    SegmentTally result = {0};
    for (size_t kind = 0; kind < G_N_ELEMENTS(result.of_kind); kind++) {
        size_t unnamed = key_of(&(gleipnir_access){.kind = kind, .segment = segment});
        size_t named = key_of(&(gleipnir_access){.kind = kind, .segment = segment, .variable = 1});
        for (size_t copy = 0; copy < COPIES; copy++) {
            result.of_kind[kind] += tally->counters[unnamed][copy] + tally->counters[named][copy];
            result.named += tally->counters[named][copy];
        }
    }
    return result;
}
