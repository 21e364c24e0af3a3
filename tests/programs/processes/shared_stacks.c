/* Threads read each other's locals. Each round's thread gets the last one's slot and stack. With an
 * argument, the stack is a static array. */
#include <pthread.h>
#include <semaphore.h>

#include "../names/report.h"

static char own_stack[1 << 17];
static sem_t published;
static sem_t seen;
static int *of_main;
static long *of_thread;

static void wait_to_be_read(long *locals)
{
    END_CHUNK();
    EXPECT(of_main[2], "S LS in_main[2]");
    of_thread = locals;
    sem_post(&published);
    sem_wait(&seen);
}

static void *first(void *unused)
{
    long in_first[4] = {0};
    wait_to_be_read(in_first);
    return unused;
}

static void *second(void *unused)
{
    long in_second[4] = {0};
    wait_to_be_read(in_second);
    return unused;
}

int main(int argc, char **argv)
{
    int in_main[4] = {0};
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (argc > 1 && *argv[1])
        pthread_attr_setstack(&attributes, own_stack, sizeof own_stack);
    of_main = in_main;
    sem_init(&published, 0, 0);
    sem_init(&seen, 0, 0);
    GL_START;
    for (int round = 0; round < 4; round++) {
        pthread_create(&thread, &attributes, round % 2 ? second : first, NULL);
        sem_wait(&published);
        if (round % 2)
            EXPECT(of_thread[3], "S LS in_second[3]");
        else
            EXPECT(of_thread[3], "S LS in_first[3]");
        sem_post(&seen);
        pthread_join(thread, NULL);
    }
    report_print();
}
