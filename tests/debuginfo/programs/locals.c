/* Prints where its locals are, as "at PC NAME OFFSET", taking the CFA from the unwinder. */
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#include "shared.h"

#define SHOW(variable) show(#variable, &(variable))
#define APART __attribute__((noinline))

typedef struct {
    uintptr_t pcs[3];
    uintptr_t stack_pointers[3];
    int count;
} Backtrace;

Record elsewhere;
static Record unmentioned;
static volatile int seven = 7;

Record *hidden(void)
{
    return &unmentioned;
}

void keep(void *pointer)
{
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    Backtrace *trace = argument;
    trace->pcs[trace->count] = _Unwind_GetIP(context);
    trace->stack_pointers[trace->count++] = _Unwind_GetCFA(context);
    return trace->count < 3 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

APART static void show(const char *name, void *address)
{
    extern char __ehdr_start[];
    Backtrace trace = {0};
    _Unwind_Backtrace(add_frame, &trace);
    uintptr_t bias = (uintptr_t)__ehdr_start > UINT32_MAX ? (uintptr_t)__ehdr_start : 0;
    printf("at %lx %s %ld\n", trace.pcs[1] - 1 - bias, name,
           (intptr_t)address - (intptr_t)trace.stack_pointers[2]);
}

APART void many_arguments(int a, int b, int c, int d, int e, int f, long g, Record by_value)
{
    SHOW(by_value);
    seven += a + b + c + d + e + f + (int)g;
}

APART void pushes_arguments(void)
{
    long before_push[3];
    SHOW(before_push);
    many_arguments(seven, seven, seven, seven, seven, seven, seven, elsewhere);
    many_arguments(1, 2, 3, 4, 5, 6, 7, elsewhere);
}

APART void shrink_wrapped(int wanted)
{
    long late[5];
    if (wanted)
        SHOW(late);
}

APART void large_frame(void)
{
    long large[1600];
    SHOW(large);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    short of_inlined[9];
    SHOW(of_inlined);
}

__attribute__((cold, noinline)) void rarely(void)
{
    seven++;
}

APART void shares_slots(void)
{
    {
        int in_first_scope[20];
        SHOW(in_first_scope);
    }
    inlined();
    if (seven > 0) {
        int in_cold_part[20];
        rarely();
        SHOW(in_cold_part);
    }
}

void show_locals(void)
{
    pushes_arguments();
    shrink_wrapped(seven);
    large_frame();
    shares_slots();
}
