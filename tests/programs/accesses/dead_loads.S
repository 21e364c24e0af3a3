// Loads whose result nothing uses, which an optimiser would delete.
#include "start.inc"

    mov data, %eax                      // L data 4
    mov data+4, %eax                    // L data+4 4
    mov (%rbx), %rax                    // L data 8
    mov (%rbx), %rax                    // L data 8
    movzbl 1(%rbx), %eax                // L data+1 1
    movswq 2(%rbx), %rax                // L data+2 2
    xor %eax, %eax

    // Only the flags depend on these, and the next instruction overwrites them.
    cmpl $1, 8(%rbx)                    // L data+8 4
    cmp 16(%rbx), %rax                  // L data+16 8
    testb $1, 3(%rbx)                   // L data+3 1
    ucomisd 24(%rbx), %xmm0             // L data+24 8
    xor %eax, %eax

    // A conditional move loads whether or not it moves.
    cmovne 32(%rbx), %rax               // L data+32 8
    cmove 40(%rbx), %eax                // L data+40 4

    movups 48(%rbx), %xmm0              // L data+48 16
    movsd 64(%rbx), %xmm0               // L data+64 8
    pxor %xmm0, %xmm0

    // The value is known from the store before, or the store is overwritten.
    movl $1, 72(%rbx)                   // S data+72 4
    movl $2, 72(%rbx)                   // S data+72 4
    mov 72(%rbx), %eax                  // L data+72 4
    mov %eax, 72(%rbx)                  // S data+72 4

    push %rax                           // S stack-8 8
    pop %rax                            // L stack-8 8
    xor %eax, %eax

#include "exit.inc"
