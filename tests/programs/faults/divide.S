// A division by zero, which is no access and comes after one.
#include "start.inc"

    xor %edx, %edx
    mov 24(%rbx), %eax                  // L data+24 4
    div %ecx                            // faults
#include "after.inc"
