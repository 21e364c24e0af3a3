/* A shadow of one of the program's stacks: its live frames, and the values captured in them. */
#ifndef GLEIPNIR_TRACE_STACK_H
#define GLEIPNIR_TRACE_STACK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "trace/code.h"

/* The shape of the frame at the bottom, which stands for all the frames that are not known. */
#define UNKNOWN_FRAME_SHAPE HASH_MULTIPLIER

/* A frame does not say whose it is, which tail calls would change. The next frame does: its `call`
 * is the instruction at which this one's function stands. */
typedef struct {
    uint64_t cfa;
    uint64_t key;   /* a hash of all that lies below this frame; 0 once it is popped */
    uint64_t shape; /* a hash of its captured values, relative to the CFA */
    uint32_t call;
    uint32_t first_value;
} Frame;

typedef struct {
    uint32_t function;
    uint32_t slot;
    uint64_t value;
} CapturedValue;

/* A pointer to a frame's key stays readable until stack_free(), so caches can watch it. */
typedef struct Stack {
    Frame *top;
    Frame *frames;
    Frame *last; /* of the allocation */
    uint32_t value_count;
    GArray *values;
    GSList *outgrown_frames;

    uint64_t start;
    uint64_t end;
    bool is_growing;     /* its true bounds are unknown: these are as far as it has been used */
    bool is_parked;      /* nothing runs on it; the top frame only holds the `call` it stopped at */
    uint32_t thread;     /* whose own stack it is, or 0 */
    struct Stack *outer; /* the stack that this one lies in */
} Stack;

Stack *stack_new(void);
void stack_free(Stack *stack);
void stack_grow(Stack *stack);

/* Pops the frames that lie wholly below the stack pointer. */
static inline void stack_unwind(Stack *stack, uint64_t sp)
{
    Frame *top = stack->top;
    while (top->cfa <= sp) {
        top->key = 0;
        stack->value_count = top->first_value;
        top--;
    }
    stack->top = top;
}

static inline void stack_push(Stack *stack, uint64_t cfa, uint32_t call)
{
    if (G_UNLIKELY(stack->top == stack->last))
        stack_grow(stack);
    const Frame *caller = stack->top++;
    uint64_t key = caller->key + caller->cfa + caller->shape + ((uint64_t)call << 38);
    *stack->top = (Frame){cfa, (key >> 32 ^ key) * HASH_MULTIPLIER, 0, call, stack->value_count};
}

void stack_clear(Stack *stack);
void stack_park(Stack *stack, uint32_t instruction);
void stack_unpark(Stack *stack);

/* Sets a slot of the top frame. */
void stack_capture(Stack *stack, CapturedValue value);

/* NULL if the slot is empty. */
const CapturedValue *stack_captured(const Stack *stack, const Frame *frame, uint32_t function,
                                    uint32_t slot);

/* The innermost frame whose CFA is above the address. */
const Frame *stack_frame_holding(const Stack *stack, uint64_t address);

#endif
