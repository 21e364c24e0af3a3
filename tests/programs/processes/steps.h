/* Numbered stores, by which a test sees that nothing was lost, doubled or reordered. */
#ifndef STEPS_H
#define STEPS_H

#include "gleipnir.h"

enum {
    STEP_SLOTS = 251
};

static volatile int steps[STEP_SLOTS];

/* Stores to steps[n % STEP_SLOTS] for each n in [first, end). */
static inline void take_steps(long first, long end)
{
    for (long n = first; n < end; n++)
        steps[n % STEP_SLOTS] = 1;
}

#endif
