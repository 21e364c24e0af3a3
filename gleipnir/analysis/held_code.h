/* Knows which lines a first-level cache of code holds, so that the cache need not see the hits.
 *
 * Hits only reorder a set, and the order only matters at a miss. So before each miss, *reminders*
 * go to the cache: fetches of no instructions, of the lines that it would wrongly take to be older
 * than the true victim.
 */
#ifndef GLEIPNIR_ANALYSIS_HELD_CODE_H
#define GLEIPNIR_ANALYSIS_HELD_CODE_H

#include "cache/reference.h"
#include "cache/tables.h"

enum {
    MAX_HELD_WAYS = 16,
    MAX_HELD_SETS = 1024
};

typedef struct {
    uint64_t used; /* the caller stores the time of each hit */
    uint32_t is_held;
    uint32_t way;
} CodeLine;

typedef struct HeldCode HeldCode;

/* For an LRU cache with these ways, or with 1 for any cache that a second hit in a row leaves as it
 * was. Sets and line bytes are powers of two. The cache may hold anything at first. */
HeldCode *held_code_new(uint32_t line_bytes, uint32_t sets, uint32_t ways);
void held_code_free(HeldCode *held);

/* It never moves. */
CodeLine *held_code_line(HeldCode *held, uint64_t address);

bool held_code_shares_set(const HeldCode *held, uint64_t address, uint64_t other);

/* Before the cache gets a fetch from this line. Stores fewer reminders than there are ways, and
 * returns their end. They take their owner from the fetch. */
Reference *held_code_admit(HeldCode *held, CodeLine *line, uint64_t address, const Reference *fetch,
                           Reference *out);

/* Before the cache gets fetches that do not come through here. Stores reminders that put each set
 * in order, and returns their end. Afterwards no line is held. */
Reference *held_code_release(HeldCode *held, Reference *out);

#endif
