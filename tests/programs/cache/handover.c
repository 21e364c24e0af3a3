/* Runs through more code than a small cache holds, between faults and before a thread starts. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#define PIECE(n)                                                                                   \
    case n:                                                                                        \
        __asm__ volatile(".fill 40 + " #n ", 1, 0x90");                                            \
        break;
#define EIGHT(n)                                                                                   \
    PIECE(n##0) PIECE(n##1) PIECE(n##2) PIECE(n##3) PIECE(n##4) PIECE(n##5) PIECE(n##6) PIECE(n##7)

static sigjmp_buf recovery;
static unsigned long state = 1;
static volatile int *volatile nowhere;

__attribute__((noinline)) static void work(void)
{
    for (int round = 0; round < 300; round++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        switch ((state >> 40) % 64 & (state >> 50) % 128) {
            EIGHT(0)
            EIGHT(01) EIGHT(02) EIGHT(03) EIGHT(04) EIGHT(05) EIGHT(06) EIGHT(07) default : break;
        }
    }
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void *idle(void *argument)
{
    return argument;
}

int main(void)
{
    signal(SIGSEGV, recover);
    for (volatile int fault = 0; fault < 30; fault++) {
        work();
        if (!sigsetjmp(recovery, 1))
            *nowhere = 1;
    }
    work();
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    work();
}
