/* endings COUNT HOW: takes so many steps, then ends in that way. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "steps.h"

static int *volatile nowhere;
static volatile int never_set;
static long count;

static void say_ready(void)
{
    if (write(STDOUT_FILENO, "ready\n", 6) != 6)
        _exit(99);
}

static void *end(void *how)
{
    char byte;
    take_steps(0, count);
    if (!strcmp(how, "exit"))
        exit(3);
    if (!strcmp(how, "_exit"))
        _exit(4);
    if (!strcmp(how, "abort"))
        abort();
    if (!strcmp(how, "kill"))
        kill(getpid(), SIGKILL);
    if (!strcmp(how, "fault"))
        *nowhere = 1;
    if (!strcmp(how, "avx512")) /* vpxord %zmm0, %zmm0, %zmm0 */
        __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0");
    say_ready();
    while (!strcmp(how, "spin") && !never_set)
        continue;
    if (!strcmp(how, "run"))
        take_steps(count, 1L << 40);
    if (read(STDIN_FILENO, &byte, 1) < 0)
        _exit(99);
    take_steps(count, 2 * count);
    exit(0);
}

int main(int argc, char **argv)
{
    count = strtol(argv[1], NULL, 10);
    GL_START;
    if (argc == 3)
        end(argv[2]);
    pthread_t thread;
    pthread_create(&thread, NULL, end, argv[2]);
    pthread_join(thread, NULL);
}
