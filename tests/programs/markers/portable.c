/* Every marker, in the common subset of C89 and C++. */
#include "gleipnir.h"

int value;

int main(int argc, char **argv)
{
    GL_START_INSTR;
    GL_START;
    GL_GLOBAL_START_INSTR;
    GL_GSTART;
    value = 1;
    if (argc > 1)
        GL_MARK_STR(argv[1]);
    else
        GL_MARK_STR("literal");
    GL_MARK_A;
    GL_MARK_B;
    GL_MARK_C;
    GL_MARK_D;
    GL_MARK_E;
    GL_RESET_MARKS;
    GL_UMSG(argv[0]);
    GL_STOP_INSTR;
    GL_STOP;
    GL_GLOBAL_STOP_INSTR;
    GL_GSTOP;
    return value - 1;
}
