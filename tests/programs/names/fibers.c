/* A coroutine with its own switch, as libraries have, so nothing says where its stack ends. */
#include <stdlib.h>

#include "report.h"

enum {
    STACK_WORDS = 4096,
    SAVED_REGISTERS = 6
};

void switch_stack(void **save, void *load);
__asm__(".text; switch_stack: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
        "mov %rsp, (%rdi); mov %rsi, %rsp;"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");

static void *main_sp, *fiber_sp;
static const int *published;

static void fiber(void)
{
    int in_fiber[6] = {0};

    for (published = in_fiber;; switch_stack(&fiber_sp, main_sp))
        EXPECT(in_fiber[4], "S LS in_fiber[4]");
}

int main(void)
{
    int in_main[6] = {0};
    void **stack = calloc(STACK_WORDS, sizeof *stack);

    stack[STACK_WORDS - 1] = (void *)abort; /* where the fiber would return to */
    stack[STACK_WORDS - 2] = (void *)fiber;
    fiber_sp = &stack[STACK_WORDS - 2 - SAVED_REGISTERS];
    GL_START;
    for (int round = 0; round < 4; round++) {
        switch_stack(&main_sp, fiber_sp);
        EXPECT(in_main[1], "S LS in_main[1]");
        EXPECT(published[2], "S LS in_fiber[2]");
        if (round == 1) {
            GL_STOP;
            GL_START;
        }
    }
    report_print();
    free(stack);
    return 0;
}
