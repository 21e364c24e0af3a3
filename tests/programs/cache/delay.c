/* 1,000 equal steps of about 2,000 instructions. The argument adds twice so many instructions to
 * step 600, which starts 60% into the run. What tells where is the calls, or with MARKS the marks,
 * or with ELSEWHERE only that the added code touches a variable.
 */
#include <stdlib.h>

#include "gleipnir.h"

#if defined MARKS || defined ELSEWHERE
#define STEP __attribute__((always_inline)) inline
#else
#define STEP __attribute__((noinline))
#endif

static STEP void step(long turns)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

long countdown;

int main(int argc, char **argv)
{
    long delay = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    GL_START_INSTR;
    for (int i = 0; i < 1000; i++) {
#ifdef MARKS
        GL_MARK_STR(i < 600 ? "early" : "</script>late");
#endif
#ifdef ELSEWHERE
        if (i == 600 && delay) {
            countdown = delay;
            __asm__ volatile("1: decq %0; jnz 1b" : "+m"(countdown));
        }
        step(1000);
#else
        step(1000 + (i == 600) * delay);
#endif
    }
    GL_STOP_INSTR;
    return 0;
}
