/* 200 threads, all alive at once. Thread n adds to tallies[n] 100 times. */
#include <pthread.h>
#include <stdio.h>

enum {
    FIRST = 2,
    THREADS = 200
};

static pthread_barrier_t barrier;
static volatile long tallies[FIRST + THREADS];

static void *work(void *number)
{
    for (int i = 0; i < 100; i++) {
        if (i % 50 == 0)
            pthread_barrier_wait(&barrier);
        tallies[(long)number] += (long)number;
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], &small, work, (void *)(FIRST + i));
    long sum = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        sum += tallies[FIRST + i];
    }
    printf("%ld\n", sum);
}
