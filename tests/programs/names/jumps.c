/* Frames that are left without a return. */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>

#include "report.h"

static sigjmp_buf target;
static const int *targets_local;
static char signal_stack[64 * 1024];

static void handler(int number)
{
    int in_handler[3] = {number};

    EXPECT(in_handler[2], "S LS in_handler[2]");
    EXPECT(targets_local[1], "S LS kept[1]");
    siglongjmp(target, 1);
}

NOINLINE static void descend(int depth, int signal_number)
{
    long doomed[4] = {0};

    EXPECT(doomed[depth], "S LS doomed[%d]", depth);
    if (depth < 3)
        descend(depth + 1, signal_number);
    else if (signal_number)
        raise(signal_number);
    else if (targets_local)
        siglongjmp(target, 1);
    KEEP(doomed);
}

NOINLINE static void afterwards(const int *kept)
{
    short fresh[40] = {0};

    EXPECT(fresh[30], "S LS fresh[30]");
    EXPECT(kept[2], "S LS kept[2]");
}

NOINLINE static void jump_back(int signal_number, int allocated, const char *outer)
{
    int kept[3] = {0};

    targets_local = kept;
    if (!sigsetjmp(target, 1)) {
        KEEP(alloca(allocated));
        descend(0, signal_number);
    }
    EXPECT(kept[0], "S LS kept[0]");
    EXPECT(outer[1], "S LS in_main[1]");
    afterwards(kept);
    targets_local = NULL;
}

/* The signal's frame lies right below the one that the handler jumps back to. */
NOINLINE static void fault_here(const char *outer)
{
    static const volatile int *volatile nowhere;
    int kept[3] = {0};

    targets_local = kept;
    if (!sigsetjmp(target, 1))
        KEEP(*nowhere); /* NOLINT(clang-analyzer-core.NullDereference): the fault */
    EXPECT(kept[0], "S LS kept[0]");
    EXPECT(outer[1], "S LS in_main[1]");
    afterwards(kept);
    targets_local = NULL;
}

int main(void)
{
    char in_main[24] = {0};

    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    GL_START;
    for (int round = 0; round < 2; round++) {
        jump_back(0, 1, in_main);
        jump_back(SIGUSR1, 1, in_main);
        jump_back(SIGUSR2, 1, in_main);
        jump_back(0, 8192, in_main);
        EXPECT(in_main[0], "S LS in_main[0]");
    }
    for (int round = 0; round < 8; round++)
        fault_here(in_main);
    report_print();
    return 0;
}
