/* Two workers each add to a counter ROUNDS times. The arguments choose the counters and what comes
 * between the workers' creations. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define ROUNDS 100000

struct tally {
    volatile long hits;
    volatile long misses;
    char padding[48];
    volatile long apart;
};

static _Alignas(64) struct tally tally;
static _Alignas(64) atomic_int is_done;
static sem_t baton;
static int passes_baton;

static void *count_hits(void *unused)
{
    if (passes_baton)
        usleep(200000); /* until the other sleeps */
    for (int i = 0; i < ROUNDS; i++)
        tally.hits++; /* first */
    is_done = 1;
    sem_post(&baton);
    return unused;
}

static void *count_misses(void *unused)
{
    if (passes_baton)
        sem_wait(&baton);
    for (int i = 0; i < ROUNDS; i++)
        tally.misses++; /* neighbour */
    return unused;
}

static void *count_apart(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        tally.apart++;
    return unused;
}

static void *count_hits_too(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        tally.hits++; /* same */
    return unused;
}

int main(int argc, char **argv)
{
    const char *counter = argv[1], *order = argv[argc - 1];
    pthread_t first, second;
    sem_init(&baton, 0, 0);
    passes_baton = !strcmp(order, "futex");

    pthread_create(&first, NULL, count_hits, NULL);
    if (!strcmp(order, "join"))
        pthread_join(first, NULL);
    while (!strcmp(order, "atomic") && !is_done)
        usleep(50000);
    pthread_create(&second, NULL,
                   !strcmp(counter, "neighbour") ? count_misses
                   : !strcmp(counter, "apart")   ? count_apart
                                                 : count_hits_too,
                   NULL);
    pthread_join(second, NULL);
    if (strcmp(order, "join") != 0)
        pthread_join(first, NULL);
    return 0;
}
