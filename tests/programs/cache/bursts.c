/* Some 1.7 billion instructions that hardly touch memory, and twelve short bursts among them.
 *
 * In a D1 of 32 KiB, each read of a burst misses, since it goes round 4,096 lines: 12 * 8 * 4,096
 * = 393,216 in all. Between them, `polled` is read 12 * 103 * 1,000 = 1,236,000 times.
 */
enum {
    LINE = 64,
    LINES = 4096,
    BURSTS = 12,
    ROUNDS = 8,
    PAUSES = 103,
    POLLS = 1000,
    STEPS = 341
};

#define ALONE __attribute__((noinline))

static volatile char swept[LINES][LINE];
static volatile int polled;

ALONE static void burst(void)
{
    for (int round = 0; round < ROUNDS; round++)
        for (int line = 0; line < LINES; line++)
            (void)swept[line][0];
}

ALONE static void idle(void)
{
    for (int poll = 0; poll < POLLS; poll++) {
        (void)polled;
        for (int step = 0; step < STEPS; step++)
            __asm__ volatile("nop; nop");
    }
}

int main(void)
{
    for (int i = 0; i < BURSTS; i++) {
        for (int pause = 0; pause < PAUSES; pause++)
            idle();
        burst();
    }
    return 0;
}
