/* How a trace describes code, and the records that say what the code did.
 *
 * A block is described once, as a list of steps. Each time it runs it leaves one record: the
 * 32-bit id of the exit it took, then that exit's 64-bit words. A step's value is one of the
 * words plus a constant, so addresses that follow from others cost nothing at run time.
 *
 * The tool includes this file, so it uses no library.
 */
#ifndef GLEIPNIR_TRACE_CODE_H
#define GLEIPNIR_TRACE_CODE_H

#include <stdint.h>

enum {
    MAX_INSTRUCTION_BYTES = 19, /* Valgrind takes its client-request sequence for one */
    MAX_BLOCK_STEPS = 4096,
    MAX_BLOCK_WORDS = 2048,
    MAX_VALUE_BYTES = 32,
    NO_WORD = 0xffff,
};

/* 2^64 over the golden ratio: its multiples stay as far apart as any can. */
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15ULL

/* The word of a guarded access that did not happen. */
#define ABSENT_ADDRESS UINT64_MAX

typedef enum {
    STEP_LOAD,
    STEP_STORE,
    STEP_MODIFY,
    STEP_INSTRUCTION,
    STEP_CAPTURE,      /* the value goes to the frame's slot number `size` */
    STEP_STACK_SWITCH, /* the stack pointer jumped to the value, as in longjmp */
    STEP_FRAME, /* a call or return of ignored code, which moves the stack but is no access */
    STEP_VALUE, /* the next `size` bytes of what the last access read or left; never stored */
    STEP_KIND_COUNT,
} StepKind;

enum {
    STEP_GUARDED = 1, /* a vector lane that may be masked off; it has a word of its own */
    STEP_CALL = 2,    /* the store of a return address */
    STEP_RETURN = 4,  /* the load of one */
    STEP_ATOMIC = 8,
    STEP_UNCOUNTED = 16, /* a marker, ignored code, or a later round of a `rep` instruction */
    STEP_NEAR_SP = 32,   /* the address is the stack pointer plus a constant */
};

typedef struct {
    uint8_t kind;
    uint8_t flags;
    uint16_t size;
    uint16_t word; /* or NO_WORD: the value is the offset alone */
    uint32_t instruction;
    uint64_t offset;
} Step;

/* A way out of a block, after its first step_count steps. */
typedef struct {
    uint32_t block;
    uint32_t step_count;
    uint32_t instruction_count;
    uint32_t word_count;
    uint64_t target; /* 0 if it is computed */
} Exit;

/* Records are aligned to four bytes only. */
typedef uint32_t ExitId;
typedef uint64_t __attribute__((aligned(4), may_alias)) Word64;

static inline uint32_t exit_record_bytes(const Exit *exit)
{
    return sizeof(ExitId) + exit->word_count * sizeof(Word64);
}

static inline int step_is_access(const Step *step)
{
    return step->kind <= STEP_MODIFY;
}

static inline uint32_t count_instructions(const Step *steps, uint32_t step_count)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < step_count; i++)
        count += steps[i].kind == STEP_INSTRUCTION && !(steps[i].flags & STEP_UNCOUNTED);
    return count;
}

static inline uint64_t step_value(const Step *step, const Word64 *words)
{
    return step->offset + (step->word == NO_WORD ? 0 : words[step->word]);
}

#endif
