/* Each nop is one instruction; the markers are none. */
#include "gleipnir.h"

int main(void)
{
    GL_START;
    GL_MARK_A;
    __asm__ volatile("nop");
    GL_MARK_A;
    GL_MARK_B;
    __asm__ volatile("nop; nop");
    GL_STOP;
    __asm__ volatile("nop");
    GL_START;
    GL_MARK_C;
    GL_MARK_D;
    GL_MARK_E;
    GL_MARK_A;
    GL_RESET_MARKS;
    __asm__ volatile("nop");
    GL_MARK_A;
    GL_MARK_E;
    GL_STOP;
    return 0;
}
