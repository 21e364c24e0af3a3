// Operands that decide the result, so that an optimiser needs no load.
#include "start.inc"

    andb $0, (%rbx)                     // M data 1
    orb $-1, 8(%rbx)                    // M data+8 1
    testb $0, 16(%rbx)                  // L data+16 1
    andw $0, (%rbx)                     // M data 2
    orw $-1, 8(%rbx)                    // M data+8 2
    testw $0, 16(%rbx)                  // L data+16 2
    andl $0, (%rbx)                     // M data 4
    orl $-1, 8(%rbx)                    // M data+8 4
    testl $0, 16(%rbx)                  // L data+16 4
    andq $0, (%rbx)                     // M data 8
    orq $-1, 8(%rbx)                    // M data+8 8
    testq $0, 16(%rbx)                  // L data+16 8
    andl $0, data                       // M data 4
    testl $0, data                      // L data 4

    // The constant comes through a register.
    xor %eax, %eax
    and %eax, (%rbx)                    // M data 4
    test %rax, (%rbx)                   // L data 8
    and 8(%rbx), %eax                   // L data+8 4
    imul 8(%rbx), %eax                  // L data+8 4
    mov $-1, %rcx
    or %rcx, (%rbx)                     // M data 8
    or 8(%rbx), %rcx                    // L data+8 8
    imul $0, 8(%rbx), %eax              // L data+8 4
    pxor %xmm0, %xmm0
    pand 16(%rbx), %xmm0                // L data+16 16
    pcmpeqd %xmm1, %xmm1
    por 16(%rbx), %xmm1                 // L data+16 16

    // These leave the value as it was.
    addl $0, (%rbx)                     // M data 4
    orq $0, (%rbx)                      // M data 8
    andl $-1, (%rbx)                    // M data 4
    xorb $0, (%rbx)                     // M data 1
    xor %ecx, %ecx
    shll %cl, (%rbx)                    // M data 4
    lock orl $0, (%rbx)                 // M data 4
    lock andl $0, (%rbx)                // M data 4

#include "exit.inc"
