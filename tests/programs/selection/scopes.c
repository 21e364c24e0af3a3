/* Each store to a global says where the program is. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static volatile int in_main, in_kernel, in_helper, in_leaf, in_escape, in_handler, in_bystander;
static jmp_buf landing;
static sem_t go, done;

static NOINLINE void leaf(void)
{
    in_leaf = 1;
}

static NOINLINE void helper(int *result)
{
    in_helper = 1;
    leaf();
    *result = 1;
}

static void handler(int number)
{
    in_handler = number;
}

static NOINLINE void kernel(int depth, int *result)
{
    in_kernel = 1;
    if (depth) {
        kernel(depth - 1, result);
    } else {
        helper(result);
        (void)raise(SIGUSR1);
        sem_post(&go);
        sem_wait(&done);
    }
    in_kernel = 2;
}

static NOINLINE void escape(void)
{
    in_escape = 1;
    longjmp(landing, 1);
}

static void *bystander(void *unused)
{
    sem_wait(&go);
    in_bystander = 1;
    sem_post(&done);
    return unused;
}

static int compare(const void *left, const void *right)
{
    volatile int difference = *(const int *)left - *(const int *)right;
    return difference;
}

int main(void)
{
    char alternate[65536];
    sigaltstack(&(stack_t){alternate, 0, sizeof alternate}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    pthread_t thread;
    sem_init(&go, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, bystander, NULL);

    int answer = 0;
    in_main = 1;
    kernel(1, &answer);
    in_main = 2;
    if (!setjmp(landing))
        escape();
    in_main = 3;
    int pair[2] = {2, 1};
    qsort(pair, 2, sizeof *pair, compare);
    volatile int after_sorting = pair[0];
    pthread_join(thread, NULL);
    return after_sorting + answer + 3;
}
