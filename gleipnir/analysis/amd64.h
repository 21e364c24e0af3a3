/* What an instruction's bytes say about its timing, its branch and the stack. */
#ifndef GLEIPNIR_ANALYSIS_AMD64_H
#define GLEIPNIR_ANALYSIS_AMD64_H

#include "trace/tables.h"

/* The parts of a register are that register. */
enum {
    NO_REGISTER,
    FIRST_GENERAL_REGISTER, /* rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8 to r15 */
    STACK_REGISTER = FIRST_GENERAL_REGISTER + 4,
    FLAGS_REGISTER = FIRST_GENERAL_REGISTER + 16,
    X87_REGISTER, /* all of them, and MMX */
    FIRST_VECTOR_REGISTER,
    REGISTER_LIMIT = FIRST_VECTOR_REGISTER + 32
};

typedef enum {
    NO_BRANCH,
    BRANCH_CONDITIONAL,
    BRANCH_JUMP,
    BRANCH_INDIRECT_JUMP,
    BRANCH_CALL,
    BRANCH_INDIRECT_CALL,
    BRANCH_RETURN,
    BRANCH_KIND_COUNT
} BranchKind;

/* Bit n stands for register n. */
typedef uint64_t RegisterSet;

typedef struct {
    RegisterSet inputs;
    RegisterSet address_inputs;
    RegisterSet outputs;
    uint64_t target; /* of a direct branch */
    BranchKind branch;
    uint8_t latency;  /* typical cycles from inputs to outputs, without any load */
    bool moves_stack; /* as a push or a call does; the three sets leave that out */
    bool is_atomic;
    bool is_repeated;
} Meaning;

/* Bytes that are no instruction mean nothing: all is 0. */
Meaning meaning_of(const Instruction *instruction);

/* N for `and $-N, %rsp`, and else 0. */
uint32_t stack_rounding(const Instruction *code);

/* Takes the lowest out of the set. NO_REGISTER if it is empty. */
static inline uint8_t take_register(RegisterSet *set)
{
    uint8_t lowest = *set ? __builtin_ctzll(*set) : NO_REGISTER;
    *set &= *set - 1;
    return lowest;
}

static inline RegisterSet only_register(unsigned number)
{
    return (RegisterSet)1 << number;
}

#endif
