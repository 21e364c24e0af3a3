/* What is known about the value in a register or a stack slot, and arithmetic on that. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_FACTS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_FACTS_H

#include "debuginfo/pointers/views.h"

typedef enum {
    ANCHOR_NONE,
    ANCHOR_FRAME,  /* the CFA */
    ANCHOR_STATIC, /* the load bias */
} Anchor;

/* How the value may relate to the result of the call that is being followed. */
enum {
    BLOCK_START = 1,
    BLOCK_INSIDE = 2,
};

/* The value is anchor + offset + stride * n. Facts with the same origin, unless that is 0, have
 * the same n: this is how copies are recognised, and x + 2 * x. There is no padding. */
typedef struct {
    int64_t offset;
    uint32_t stride;
    uint32_t origin;
    uint32_t anchor;
    uint32_t block;
    Views views;
} Fact;

extern const Fact unknown_fact;

/* Holds one copy of each fact, so that equal facts have equal addresses. */
typedef struct FactPool FactPool;

FactPool *fact_pool_new(void);
void fact_pool_free(FactPool *pool);
const Fact *fact_keep(FactPool *pool, const Fact *fact);

Fact fact_add_constant(const Fact *fact, int64_t constant);
Fact fact_add(const Fact *a, const Fact *b);
Fact fact_subtract(const Fact *a, const Fact *b);
Fact fact_multiply(const Fact *a, const Fact *b);
Fact fact_mask(const Fact *fact, int64_t mask);

/* The low half, which is no pointer. Indexes are taken not to overflow. */
Fact fact_narrow(const Fact *fact);

/* What holds for both. It keeps a's offsets, so that a loop settles. */
Fact fact_join(const Fact *a, const Fact *b);

static inline bool fact_is_constant(const Fact *fact)
{
    return !fact->stride && !fact->anchor;
}

#endif
