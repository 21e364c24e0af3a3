/* The instructions of one fetch, boiled down to what their timing needs. */
#ifndef GLEIPNIR_ANALYSIS_CPI_PLANS_H
#define GLEIPNIR_ANALYSIS_CPI_PLANS_H

#include "analysis/amd64.h"

/* Times are in ticks. */
typedef uint64_t Ticks;

enum {
    TICKS_PER_CYCLE = 256
};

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

typedef struct {
    uint8_t kind;
    uint8_t inputs[3]; /* for an access, the first two give its address */
    uint8_t outputs[2];
    uint16_t latency;
} Task;

typedef struct {
    uint64_t address; /* of the last instruction, which alone can be a taken branch */
    uint64_t next;
    uint64_t target;
    uint32_t issue; /* the ticks that the front end needs for them all */
    uint8_t branch;
    uint8_t decider; /* the register that the branch waits for */
    Task tasks[];
} FetchPlan;

/* For `size` bytes of instructions from this step on. The caller frees it with g_free(). */
FetchPlan *fetch_plan_new(const Tables *tables, uint32_t step, uint32_t size, unsigned width);

#endif
