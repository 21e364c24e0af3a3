/* Only the stores to `on` belong in the trace. */
#include "gleipnir.h"

char on[7], off;

static void stop_in_callee(void)
{
    GL_STOP;
}

int main(void)
{
    off = 1;
    GL_START_INSTR;
    on[0] = 1;
    GL_STOP_INSTR;
    off = 1;

    /* Starts and stops do not nest. */
    GL_STOP;
    GL_START;
    on[1] = 1;
    GL_START;
    on[2] = 1;
    GL_STOP;
    off = 1;

    GL_GLOBAL_START_INSTR;
    on[3] = 1;
    GL_GLOBAL_STOP_INSTR;
    off = 1;
    GL_START;
    off = 1;
    GL_STOP;
    GL_START;
    off = 1;

    GL_GSTART;
    on[4] = 1;
    stop_in_callee();
    off = 1;
    GL_START;
    on[5] = 1;
    GL_STOP;

    /* A global stop counts even while tracing is off. */
    GL_GSTOP;
    GL_START;
    off = 1;
    GL_GSTART;
    on[6] = 1;
    GL_GSTOP;
    return 0;
}
