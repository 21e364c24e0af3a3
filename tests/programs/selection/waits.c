/* Joins one thread while it sleeps on a futex and one after it has ended; prints the futex. */
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int word;
static _Atomic long quick_id;

static void *sleep_until_woken(void *unused)
{
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    return unused;
}

static void *end_at_once(void *unused)
{
    quick_id = syscall(SYS_gettid);
    return unused;
}

static void handle(int number)
{
    (void)number;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, sleep_until_woken, NULL);
    while (syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1) < 1)
        usleep(1000);
    pthread_join(thread, NULL);

    pthread_create(&thread, NULL, end_at_once, NULL);
    while (!quick_id || syscall(SYS_tgkill, getpid(), quick_id, 0) == 0)
        usleep(1000);
    pthread_join(thread, NULL);

    (void)signal(SIGUSR1, handle);
    (void)raise(SIGUSR1);
    printf("%09lx\n", (unsigned long)&word);
    return 0;
}
