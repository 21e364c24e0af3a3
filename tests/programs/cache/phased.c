/* Three phases of 100 to 250 million instructions, and a short burst amid the second.
 *
 * In a D1 of 32 KiB, each read of sweep() and burst() misses, since they go round 4,096 lines, and
 * next to none of spin(). roam() reads 8 MiB at random, too much for a sample to warm a cache with.
 */
#include <stdint.h>
#include <stdlib.h>

enum {
    LINE = 64,
    LINES = 4096,
    SWEEPS = 7000, /* 28,672,000 misses */
    BURSTS = 300,  /* 1,228,800 misses */
    SPINS = 11500000,
    ROAMS = 9000000,
    ROAMED_WORDS = 1 << 20
};

#define ALONE __attribute__((noinline))

static volatile char swept[LINES][LINE];
static volatile char hidden[LINES][LINE];
static volatile int small[64];

ALONE static void sweep(void)
{
    for (int round = 0; round < SWEEPS; round++)
        for (int line = 0; line < LINES; line++)
            (void)swept[line][0];
}

ALONE static void burst(void)
{
    for (int round = 0; round < BURSTS; round++)
        for (int line = 0; line < LINES; line++)
            (void)hidden[line][0];
}

ALONE static void spin(void)
{
    for (int i = 0; i < SPINS; i++)
        small[i % 64] = i;
}

ALONE static void roam(const volatile uint64_t *words)
{
    uint64_t state = 1;
    for (int i = 0; i < ROAMS; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (void)words[state % ROAMED_WORDS];
    }
}

int main(void)
{
    uint64_t *words = calloc(ROAMED_WORDS, sizeof *words);
    sweep();
    spin();
    burst();
    spin();
    roam(words);
    free(words);
    return 0;
}
