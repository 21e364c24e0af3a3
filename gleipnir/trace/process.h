/* The state of the traced process at one point of its trace: threads, stacks and mappings.
 *
 * Whoever reads a stream passes each event to process_apply(), and each step that moves the stack
 * to process_step().
 */
#ifndef GLEIPNIR_TRACE_PROCESS_H
#define GLEIPNIR_TRACE_PROCESS_H

#include "trace/events.h"
#include "trace/regions.h"
#include "trace/stack.h"
#include "trace/tables.h"

/* The value of a region that is a mapped file but no object. */
#define PLAIN_FILE UINT32_MAX

enum {
    /* A stack pointer this far from a stack of unknown size is on another stack. */
    MAX_STACK_GROWTH = 64 << 20,
    RED_ZONE_BYTES = 128,
    RETURN_ADDRESS_BYTES = 8
};

typedef struct {
    uint32_t number;
    uint64_t thread_pointer;
    Stack *own_stack;
    Stack *stack; /* the one it runs on */
} Thread;

typedef struct {
    Stack *stack;         /* the running thread's */
    uint64_t top_anchor;  /* its top frame's CFA plus shape */
    uint64_t quiet_start; /* a call or return in this part of it affects no other stack */
    uint64_t quiet_span;
    uint64_t epoch;        /* jumps whenever an address may have moved to another segment */
    uint64_t instructions; /* traced so far */
    ExitId last_exit; /* taken by the running thread, or 0 if it has not run since `stopped_at` */
    uint32_t stopped_at;

    const Tables *tables;
    uint32_t pid;
    uint64_t entry_point;
    uint32_t program;   /* the object that holds the entry point */
    uint64_t tls_bytes; /* below each thread pointer */
    Thread *running;
    GHashTable *threads;     /* by number */
    Regions *mappings;       /* to an object or PLAIN_FILE */
    Regions *thread_data;    /* to a thread's number */
    Regions *thread_blocks;  /* each a library's thread-local block in one thread, to the object */
    GTree *stacks;           /* a set, ordered by end */
    GHashTable *left_stacks; /* those that have frames although no thread is on them */
    GPtrArray *unused_stacks;
} Process;

Process *process_new(const Tables *tables);

/* For a checkpoint to fill in: it has no thread and no stack. */
Process *process_new_blank(const Tables *tables);
void process_free(Process *process);

void process_apply(Process *process, const Event *event);

static inline Thread *process_thread(const Process *process, uint32_t number)
{
    return g_hash_table_lookup(process->threads, GUINT_TO_POINTER(number));
}

/* The instruction at which the running thread's top frame stands, or 0 if that is not known. */
uint32_t process_current_instruction(const Process *process);

/* The innermost stack that holds the address, or NULL. Narrows the extent. */
Stack *process_stack_at(const Process *process, uint64_t address, Extent *extent);

/* The running code has used this address as stack. */
void process_reach(Process *process, uint64_t address);

/* This memory is gone, and any stack in it that no thread is on. */
void process_forget_stacks(Process *process, uint64_t start, uint64_t end);

/* Whether some stack may lie in memory that is otherwise accounted for, as a coroutine's does. */
bool process_has_carved_stacks(const Process *process);

void process_switch_stack(Process *process, uint64_t sp, uint32_t instruction);

/* Follows a change of the running stack, or of its bounds. */
void process_note_stack(Process *process);

static inline void process_new_epoch(Process *process)
{
    process->epoch += HASH_MULTIPLIER;
}

static inline void process_note_top(Process *process)
{
    process->top_anchor = process->stack->top->cfa + process->stack->top->shape;
}

/* A call stores its return address at `address`; a return loads it from there. */
static inline void process_return(Process *process, uint64_t address)
{
    if (G_UNLIKELY(address - process->quiet_start >= process->quiet_span))
        process_reach(process, address);
    stack_unwind(process->stack, (address + RETURN_ADDRESS_BYTES) & INT64_MAX);
    process_note_top(process);
}

static inline void process_call(Process *process, uint64_t address, uint32_t instruction)
{
    process_return(process, address);
    stack_push(process->stack, (address + RETURN_ADDRESS_BYTES) & INT64_MAX, instruction);
    process_note_top(process);
}

static inline bool step_moves_stack(const Step *step)
{
    return step->kind >= STEP_CAPTURE || step->flags & (STEP_CALL | STEP_RETURN);
}

void process_step(Process *process, const Step *step, uint64_t value);

/* What part of its block a cut record completed. */
Exit cut_exit(const Tables *tables, const CutEvent *cut);

#endif
