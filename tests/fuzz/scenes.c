/* `scenes N` leaves a short trace with one family of events in it, as a seed. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "gleipnir.h"

typedef struct Cell {
    struct Cell *next;
    union {
        int whole;
        char bytes[4];
    };
    unsigned low : 3, high : 9;
    short grid[2][3];
} Cell;

static Cell cells[3];
static __thread int per_thread[2];
static char other_stack[1 << 16];
static sigjmp_buf recovery;
static ucontext_t outside, inside;

static void touch(Cell *cell, int depth)
{
    int varying[depth + 1];
    varying[depth] = per_thread[depth % 2]++;
    cell->grid[1][depth] = (short)(cell->whole + cell->high + varying[depth]);
    if (depth)
        touch(cell, depth - 1);
}

/* Runs past the end of a chunk, so that a checkpoint holds the present state. */
static void idle(void)
{
    int rounds = (1 << 24) / 34 + 1;
    __asm__ volatile("1: .rept 32; nop; .endr; dec %0; jnz 1b" : "+r"(rounds));
}

static void *work(void *cell)
{
    touch(cell, 2);
    idle();
    touch(cell, 1);
    return NULL;
}

static void threads(void)
{
    Cell local = {0};
    pthread_t thread;
    pthread_create(&thread, NULL, work, &local);
    pthread_join(thread, NULL);
}

static void handle(int number)
{
    work(cells);
    if (number == SIGSEGV)
        siglongjmp(recovery, 1);
}

static void signals(void)
{
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
    GL_STOP;
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    Cell *forbidden = mmap(NULL, sizeof(Cell), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    GL_START;
    kill(getpid(), SIGUSR1);
    if (!sigsetjmp(recovery, 1))
        touch(forbidden, 0);
}

static void coroutine(void)
{
    touch(cells, 1);
    swapcontext(&inside, &outside);
    touch(cells, 0);
}

static void forks(void)
{
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
    if (fork())
        wait(NULL);
    swapcontext(&outside, &inside);
}

static void allocations(void)
{
    GL_STOP;
    Cell *early = calloc(1, sizeof *early);
    GL_START;
    Cell *several = calloc(3, sizeof *several);
    Cell *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    touch(early, 0);
    touch(mapped, 0);
    work(&several[2]);
    free(early);
    early = realloc(several, 2 * sizeof *several);
    work(early);
    munmap(mapped, 4096);
    free(early);
}

int main(int argc, char **argv)
{
    static void (*const scenes[])(void) = {threads, signals, forks, allocations};
    void (*scene)(void) = scenes[strtoul(argv[argc - 1], NULL, 10)];
    GL_START;
    GL_MARK_STR("scene");
    scene();
    GL_MARK_A;
    GL_STOP;
    return 0;
}
