// A division by zero with no access before it in its block, and both of its results in use.
#include "start.inc"

    mov $1f, %eax
    jmp *%rax
1:
    xor %edx, %edx
    div %ecx                            // faults
    mov %edx, 20(%rbx)                  // never
#include "after.inc"
