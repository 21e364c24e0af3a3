/* The instructions of one fetch, boiled down to what their timing needs. */
#ifndef GLEIPNIR_ANALYSIS_CPI_PLANS_H
#define GLEIPNIR_ANALYSIS_CPI_PLANS_H

#include <emmintrin.h>

#include "analysis/amd64.h"

/* A time in cycles, twice: as it is, and as it would be if nothing missed. */
typedef double Times __attribute__((vector_size(16)));

enum {
    REAL,
    IDEAL
};

static inline Times both(double cycles)
{
    return (Times){cycles, cycles};
}

static inline Times later(Times one, Times other)
{
    return _mm_max_pd(one, other);
}

/* Beyond the processor's own. NO_REGISTER is never written, so it is always ready. */
enum {
    SCRATCH_REGISTER = REGISTER_LIMIT,
    TARGET_REGISTER, /* of an indirect branch */
    UNREAD_REGISTER,
    TIMED_REGISTERS
};

/* The first four take the next reference. */
typedef enum {
    TASK_LOAD,
    TASK_STORE,
    TASK_MODIFY,
    TASK_ATOMIC,
    TASK_END,
    TASK_COMPUTE,
} TaskKind;

/* Registers are offsets in an array of Times, which saves a shift for each. */
typedef struct {
    Times latency;
    uint16_t kind;
    uint16_t inputs[3]; /* for an access, the first two give its address */
    uint16_t outputs[2];
} Task;

typedef struct {
    uint64_t address; /* of the last instruction, which alone can be a taken branch */
    uint64_t next;
    uint64_t target;
    uint8_t branch;
    uint8_t decider; /* the register that the branch waits for */
    Times issue;     /* what the front end needs for them all */
    Task tasks[];
} FetchPlan;

/* For `size` bytes of instructions from this step on. The caller frees it with g_free(). */
FetchPlan *fetch_plan_new(const Tables *tables, uint32_t step, uint32_t size, unsigned width);

#endif
