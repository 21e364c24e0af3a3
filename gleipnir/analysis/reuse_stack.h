/* The LRU stack below the front, which tells each line's exact depth. */
#ifndef GLEIPNIR_ANALYSIS_REUSE_STACK_H
#define GLEIPNIR_ANALYSIS_REUSE_STACK_H

#include <stddef.h>

#include "analysis/reuse_front.h"

#define FIRST_TOUCH UINT32_MAX

enum {
    MAX_ENTRANTS = 512,
    STACK_MARKS = 64,
    STACK_BLOCK_LINES = 16, /* adjacent lines get their room together */
    MAX_STACK_LINES = 1 << 30
};

/* A line that front_admit() has seated. */
typedef struct {
    uint64_t line;
    uint32_t seat;
    uint32_t owner; /* for the caller */
} Entrant;

typedef struct ReuseStack ReuseStack;

ReuseStack *reuse_stack_new(void);
void reuse_stack_free(ReuseStack *stack);

/* Follows the front through up to MAX_ENTRANTS changes. Each distance is the number of other lines
 * touched since that line last was, or FIRST_TOUCH. Returns false if there is no more room. */
bool reuse_stack_follow(ReuseStack *stack, const Entrant *entrants, size_t count,
                        uint32_t *distances);

/* The distinct lines touched in all. */
uint32_t reuse_stack_height(const ReuseStack *stack);

/* Moves a mark to the present, and returns the distinct lines touched since its last move. It
 * empties the front, which it must have followed so far. */
uint32_t reuse_stack_mark(ReuseStack *stack, Front *front, uint64_t order, unsigned mark);

#endif
