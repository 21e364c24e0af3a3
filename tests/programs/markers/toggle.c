/* The same code runs with tracing on and off, in a loop. */
#include "gleipnir.h"

int on, off;

__attribute__((noinline)) static void bump(volatile int *counter)
{
    *counter = 1;
}

int main(void)
{
    for (int i = 0; i < 3000; i++) {
        GL_START;
        bump(&on);
        GL_STOP;
        bump(&off);
    }
    return 0;
}
