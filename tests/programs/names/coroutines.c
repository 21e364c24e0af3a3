/* Coroutines on stacks of every origin. With an argument, tracing starts and stops while they are
 * suspended, or inside one. */
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "report.h"

enum {
    STACK_BYTES = 32 * 1024,
    COUNT = 5,
    ROUNDS = 4
};

static ucontext_t scheduler, contexts[COUNT];
static char static_stacks[2][STACK_BYTES];
static const long *published[COUNT];
static int is_tracing = 1;
static int starts_inside = -1;

static void start(void)
{
    GL_START;
    is_tracing = 1;
}

static void stop(void)
{
    GL_STOP;
    is_tracing = 0;
}

NOINLINE static void yield(int id, const long *callers)
{
    short waiting[4] = {0};

    KEEP(waiting);
    swapcontext(&contexts[id], &scheduler);
    if (id == starts_inside)
        start();
    if (is_tracing) {
        EXPECT(waiting[2], "S LS waiting[2]");
        EXPECT(callers[id], "S LS in_entry[%d]", id);
    }
}

static void entry(int id)
{
    long in_entry[32] = {0};

    published[id] = in_entry;
    for (int round = 1; round < ROUNDS; round++) {
        if (is_tracing)
            EXPECT(in_entry[1], "S LS in_entry[1]");
        yield(id, in_entry);
    }
}

NOINLINE static void create(int id, char *stack)
{
    getcontext(&contexts[id]);
    contexts[id].uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    contexts[id].uc_link = &scheduler;
    makecontext(&contexts[id], (void (*)(void))entry, 1, id);
}

NOINLINE static void read_word(const long *word, const char *name, int index)
{
    EXPECT(*word, name, index);
}

NOINLINE static void run_round(int suspends)
{
    int in_scheduler[2] = {0};

    KEEP(in_scheduler);
    for (int id = 0; id < COUNT; id++) {
        swapcontext(&scheduler, &contexts[id]);
        if (!is_tracing)
            continue;
        EXPECT(in_scheduler[1], "S LS in_scheduler[1]");
        if (suspends)
            read_word(&published[id][3], "S LS in_entry[%d]", 3);
    }
}

/* Abandons the coroutines unless it runs all the rounds. */
NOINLINE static void run(char *heap, char *mapped, int rounds, int pauses)
{
    char local_stack[STACK_BYTES];
    char *stacks[COUNT] = {heap, static_stacks[1], static_stacks[0], mapped, local_stack};

    for (int id = 0; id < COUNT; id++)
        create(id, stacks[id]);
    for (int round = 0; round < rounds; round++) {
        if (pauses && round % 2 == 0)
            stop();
        else if (pauses && starts_inside < 0)
            start();
        run_round(round + 1 < ROUNDS);
        if (round == 1)
            END_CHUNK();
    }
    for (int id = 0; id < COUNT && !pauses; id++)
        EXPECT(stacks[id][64], stacks[id] == local_stack ? "S LS local_stack[64]" : "S");
}

/* Takes the place of the stack that was a local array. */
NOINLINE static void successor(const long *old)
{
    long later[STACK_BYTES / sizeof(long) + 64];
    int index = (int)(((uintptr_t)old - (uintptr_t)later) / sizeof(long));

    later[index] = 0;
    read_word(&later[index], "S LS later[%d]", index);
}

int main(int argc, char **argv)
{
    char *heap = malloc(STACK_BYTES);
    char *mapped = mmap(0, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    start();
    if (argc > 1) {
        starts_inside = (int)strtol(argv[1], NULL, 10);
        run(heap, mapped, ROUNDS, 1);
    } else {
        run(heap, mapped, 2, 0);
        successor(&published[COUNT - 1][3]);
        run(heap, mapped, ROUNDS, 0);
    }
    report_print();
    free(heap);
    return 0;
}
