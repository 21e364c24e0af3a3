/* Two arrays of 1 KiB, read in turn 100 times. In a direct-mapped cache of 4 KiB, they miss 32
 * times if they share no set, and 2 * 100 * 16 = 3,200 times if they share all.
 *
 * `near` is a block that starts APART bytes after `far`, counted modulo 4 KiB. With ON_STACK it is
 * a local, and `far` is three times as long, so that few offsets of the stack avoid it.
 */
#include <stdint.h>
#include <stdlib.h>

#include "gleipnir.h"

#ifndef APART
#define APART 0
#endif
#ifndef ROUNDS
#define ROUNDS 100
#endif

enum {
    BYTES = 1024,
    LINE = 64,
    WAY = 4096
};

#ifdef ON_STACK
static volatile char far[3 * BYTES] __attribute__((aligned(WAY)));
#else
static volatile char far[BYTES];
#endif

int main(void)
{
#ifdef ON_STACK
    volatile char near[BYTES] = {0};
#else
    char *volatile first = malloc(24);
    uintptr_t next = (uintptr_t)first + 32;
    /* With its header, this block takes 2 * WAY bytes and whatever else is needed. */
    void *volatile spacer = malloc(2 * WAY - 8 + ((uintptr_t)far + APART - next) % WAY);
    volatile char *near = malloc(BYTES);
    (void)spacer;
#endif
    GL_START_INSTR;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = LINE - 1; i < sizeof far; i += LINE) {
            (void)far[i];
            (void)near[i % BYTES];
        }
    }
    GL_STOP_INSTR;
    return near[0] = 0;
}
