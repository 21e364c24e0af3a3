/* Two OpenMP threads take turns at neighbouring counters, with a barrier between turns. The busy
 * one first lets the other fall asleep there. */
#include <omp.h>
#include <unistd.h>

#define TURNS 4
#define ROUNDS 50000

static _Alignas(64) volatile long counters[8];

int main(void)
{
#pragma omp parallel num_threads(2)
    for (int turn = 0, self = omp_get_thread_num(); turn < TURNS; turn++) {
        if (turn % 2 == self) {
            usleep(100000);
            for (int i = 0; i < ROUNDS; i++)
                counters[self]++;
        }
#ifndef NO_BARRIER
#pragma omp barrier
#endif
    }
    return 0;
}
