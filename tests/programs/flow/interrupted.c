/* Two threads make nothing but branches, while a timer interrupts them. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

void *spin(void *rounds);

__asm__(".text\n"
        ".type spin, @function\n"
        "spin: lea leaf(%rip), %rax\n"
        "calls: call *%rax\n"
        "back: dec %rdi\n"
        "repeats: jnz calls\n"
        "leaves: ret\n"
        "leaf: ret\n"
        ".size spin, . - spin\n");

static _Atomic int ticks;

static void tick(int number)
{
    (void)number;
    ticks++;
}

int main(void)
{
    void *rounds = (void *)150000;
    pthread_t other;
    (void)signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    pthread_create(&other, NULL, spin, rounds);
    spin(rounds);
    pthread_join(other, NULL);
    (void)raise(SIGALRM);
    (void)signal(SIGALRM, SIG_IGN);
    printf("%d\n", ticks);
}
