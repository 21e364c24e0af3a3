/* Takes steps while a timer interrupts them anywhere. Prints the numbers of steps and signals. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "steps.h"

static volatile int ticks;

static void tick(int number)
{
    (void)number;
    ticks++;
}

int main(void)
{
    long count = 0;
    (void)signal(SIGALRM, tick);
    GL_START;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (; ticks < 5; count += 1000)
        take_steps(count, count + 1000);
    (void)signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", count, ticks);
}
