/* Adding to counters in memory waits for the last store, and neighbouring accesses mostly share a
 * counter. So all the counters are bytes in vector registers, emptied before they can overflow. */
#include "cli/tally.h"

#include <glib.h>

typedef uint8_t Lanes __attribute__((vector_size(16)));

enum {
    DATA_KINDS = GLEIPNIR_INSTRUCTION,
    LANE_COUNT = sizeof(Lanes)
};

typedef struct {
    Lanes all; /* a lane for each segment and kind */
    Lanes named;
} Counters;

struct Tally {
    Counters increments[UINT8_MAX + 1][GLEIPNIR_INSTRUCTION + 1][2]; /* segment, kind, has a name */
    Counters pending;
    size_t pending_count;
    uint64_t all[LANE_COUNT];
    uint64_t named[LANE_COUNT];
};

Tally *tally_new(void)
{
    Tally *tally = g_new0(Tally, 1);
    for (unsigned letter = 0; letter <= UINT8_MAX; letter++) {
        const char *known = memchr(TALLY_SEGMENTS, (int)letter, TALLY_SEGMENT_COUNT);
        size_t segment = TALLY_SEGMENT_COUNT - (known ? strlen(known) : 1);
        for (unsigned kind = 0; kind < DATA_KINDS; kind++) {
            Lanes one = {0};
            one[segment * DATA_KINDS + kind] = 1;
            tally->increments[letter][kind][0] = (Counters){one, {0}};
            tally->increments[letter][kind][1] = (Counters){one, one};
        }
    }
    return tally;
}

void tally_free(Tally *tally)
{
    g_free(tally);
}

static void empty_lanes(Tally *tally)
{
    for (unsigned lane = 0; lane < LANE_COUNT; lane++) {
        tally->all[lane] += tally->pending.all[lane];
        tally->named[lane] += tally->pending.named[lane];
    }
    tally->pending = (Counters){0};
    tally->pending_count = 0;
}

void tally_add(Tally *tally, const gleipnir_access *accesses, size_t count)
{
    while (count) {
        size_t part = MIN(count, UINT8_MAX - tally->pending_count);
        Counters sum = tally->pending;
#pragma GCC unroll 4
        for (const gleipnir_access *end = accesses + part; accesses < end; accesses++) {
            const Counters *increment =
                &tally
                     ->increments[(uint8_t)accesses->segment][accesses->kind][!!accesses->variable];
            sum.all += increment->all;
            sum.named += increment->named;
        }
        tally->pending = sum;
        tally->pending_count += part;
        count -= part;
        if (tally->pending_count == UINT8_MAX)
            empty_lanes(tally);
    }
}

SegmentTally tally_of_segment(const Tally *tally, unsigned segment)
{
    SegmentTally result = {0};
    for (unsigned kind = 0, lane = segment * DATA_KINDS; kind < DATA_KINDS; kind++, lane++) {
        result.of_kind[kind] = tally->all[lane] + tally->pending.all[lane];
        result.named += tally->named[lane] + tally->pending.named[lane];
    }
    return result;
}
