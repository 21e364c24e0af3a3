/* signals same|static|heap|local: where the handlers' stack is. One handler interrupts another. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "../names/report.h"

enum {
    STACK_BYTES = 1 << 16
};

static char static_stack[STACK_BYTES];
static int *of_main;
static int *of_outer;
static sigjmp_buf escape;
static int escapes;

static void inner(int number)
{
    int in_inner = number;
    END_CHUNK();
    EXPECT(in_inner, "S LV in_inner");
    EXPECT(*of_outer, "S LV in_outer");
    EXPECT(*of_main, "S LV in_main");
    if (escapes)
        siglongjmp(escape, 1);
}

static void outer(int number)
{
    int in_outer = number;
    of_outer = &in_outer;
    (void)raise(SIGUSR2);
    EXPECT(in_outer, "S LV in_outer");
}

int main(int argc, char **argv)
{
    char local_stack[STACK_BYTES];
    char *heap_stack = malloc(STACK_BYTES);
    int in_main = argc;
    stack_t stack = {.ss_sp = static_stack, .ss_size = STACK_BYTES};
    if (!strcmp(argv[1], "heap"))
        stack.ss_sp = heap_stack;
    if (!strcmp(argv[1], "local"))
        stack.ss_sp = local_stack;
    int flags = strcmp(argv[1], "same") != 0 ? SA_ONSTACK : 0;
    if (flags)
        sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = outer, .sa_flags = flags}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = inner, .sa_flags = flags}, NULL);
    of_main = &in_main;

    GL_START;
    for (int round = 0; round < 3; round++) {
        escapes = round == 1;
        if (!sigsetjmp(escape, 1))
            (void)raise(SIGUSR1);
        EXPECT(in_main, "S LV in_main");
    }
    report_print();
    free(heap_stack);
}
