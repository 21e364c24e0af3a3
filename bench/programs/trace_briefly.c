/* Preloaded, this makes any program trace one access and stop before it does its work. */
#include "gleipnir.h"

static volatile int touched;

__attribute__((constructor)) static void trace_briefly(void)
{
    GL_START_INSTR;
    touched = 1;
    GL_STOP_INSTR;
}
