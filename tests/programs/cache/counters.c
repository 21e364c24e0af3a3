/* Threads that each write their own element, struct or variable, side by side with the others'. */
#include <pthread.h>
#include <stdint.h>

enum {
    THREADS = 4,
    ROUNDS = 30000
};

struct worker {
    long done;
    long failed;
};

static volatile long counts[THREADS];
static volatile struct worker workers[THREADS];
volatile long counted_by_one, counted_by_two;

static void *work(void *argument)
{
    intptr_t self = (intptr_t)argument;
    for (int round = 0; round < ROUNDS; round++) {
#if defined(NUMBERS)
        counts[self]++;
#elif defined(STRUCTS)
        workers[self].done++;
#else
        if (self < 2)
            (*(self ? &counted_by_one : &counted_by_two))++;
#endif
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return (int)(counts[0] + workers[0].failed) % ROUNDS;
}
