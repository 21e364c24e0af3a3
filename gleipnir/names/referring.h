/* How a replay makes a cache's references directly, with no accesses in between. */
#ifndef GLEIPNIR_NAMES_REFERRING_H
#define GLEIPNIR_NAMES_REFERRING_H

#include <stdbool.h>

#include "cache/reference.h"
#include "gleipnir_reader.h"
#include "trace/code.h"

enum {
    REFERENCES_TARGET = 4096, /* at a time; the last block may go past it */
    REFERENCES_CAPACITY = REFERENCES_TARGET + MAX_BLOCK_STEPS
};

/* All of a Reference but its address; never 0. */
typedef uint64_t ReferenceTail;

/* The offsets in [start, start + span) that lie in the first bytes of each stride. */
typedef struct {
    uint64_t start;
    uint64_t span;
    uint64_t reciprocal; /* 2^64 / stride, rounded up */
    uint64_t bound;      /* that, times the bytes */
} Stripes;

#define EVERY_OFFSET ((Stripes){0, UINT64_MAX, 0, 1})

/* The low half of the product is the remainder, as a fraction of the stride. */
static inline bool stripes_hold(const Stripes *stripes, uint64_t offset)
{
    offset -= stripes->start;
    return (offset < stripes->span) & (offset * stripes->reciprocal < stripes->bound);
}

/* A repeat lies in the latest line of its set, and writes only if that has been written since it
 * became so. Most caches count it as a hit and stay as they were. */
typedef struct {
    uint32_t line_bytes;
    uint32_t code_sets; /* 0 leaves in the repeats of that kind */
    uint32_t data_sets;
} RepeatRules;

typedef struct {
    /* It is asked again only when the step's variable, segment or typing changes, or its offset
     * leaves the stripes. */
    ReferenceTail (*find_owner)(void *context, const gleipnir_access *access, Stripes *same);
    void *context;
    bool is_detailed;         /* without it there are no offsets, stripes or typings */
    RepeatRules rules;        /* they may turn all 0 at any time */
    uint64_t *const *repeats; /* by owner, the accesses that were left out */

    /* Room for the next REFERENCES_CAPACITY. */
    Reference *references;
    uint64_t *offsets; /* may be NULL */
} Referring;

#endif
