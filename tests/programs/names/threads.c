/* Three threads in turn, so that Valgrind reuses its own number; the last starts a fourth. */
#include <pthread.h>

#include "report.h"

int slots[6];

static void run_thread(long number);

static void *work(void *argument)
{
    long own[2] = {(long)argument};
    DECLARE(own);

    slots[own[0]] = 1;
    if (own[0] == 4)
        run_thread(5);
    EXPECT(own[1], "S LS own[1]");
    return NULL;
}

static void run_thread(long number)
{
    pthread_t thread;

    pthread_create(&thread, NULL, work, (void *)number);
    pthread_join(thread, NULL);
}

int main(void)
{
    int in_main = 0;

    GL_START;
    for (long number = 2; number <= 4; number++)
        run_thread(number);
    slots[1] = 1;
    EXPECT(in_main, "S LV in_main");
    report_print();
    return 0;
}
