/* thread_lives HOW: a second thread takes steps 0 to 9, and does something that is usually the
 * first thread's business. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "steps.h"

static pthread_t first;

static int overflow(int depth) /* NOLINT(misc-no-recursion) */
{
    volatile char room[4096];
    room[0] = 1;
    return depth < 0 ? 0 : overflow(depth + 1) + room[0];
}

static void *work(void *how)
{
    if (!strcmp(how, "outlive"))
        pthread_join(first, NULL);
    take_steps(0, 10);
    if (!strcmp(how, "exec"))
        execl("/bin/sh", "sh", "-c", "exit 8", NULL);
    if (!strcmp(how, "overflow"))
        overflow(0);
    if (!strcmp(how, "fork") && fork() == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, "return");
        pthread_join(thread, NULL);
        take_steps(10, 15);
    }
    wait(NULL);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    first = pthread_self();
    GL_START;
    pthread_create(&thread, NULL, work, argv[argc - 1]);
    if (!strcmp(argv[argc - 1], "outlive"))
        pthread_exit(NULL);
    pthread_join(thread, NULL);
}
