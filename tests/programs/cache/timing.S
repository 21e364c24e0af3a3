// 20,000 rounds of one loop, chosen with -D. tests/cache/cycles.bats works out the cycles.
// %rax goes through the multiples of 64 below 2^28 in a scrambled order, and %rdx is 0.
    .bss
    .balign 4096
cell:
    .skip 4096
far:
    .skip 1 << 28

    .text
    .globl _start
_start:
    mov $20000, %ecx
    xor %eax, %eax
    xor %edx, %edx
    .balign 64
1:
#if defined(INDEPENDENT)
    .rept 6
    mov $1, %esi
    .endr
#elif defined(CHAIN)
    imul %rsi, %rsi
    imul %rsi, %rsi
#elif defined(THROUGH_MEMORY)
    mov cell, %esi
    inc %esi
    mov %esi, cell
#elif defined(STREAM)
    add $64, %eax
    add %edx, %eax
    mov far(%rax), %edx
#elif defined(PATTERN)
    test $4, %ecx
    jz 2f
    nop
2:
#elif defined(COIN)
    imul $1664525, %eax
    add $1013904223, %eax
    js 2f
    nop
2:
#else
    imul $1664525, %eax
    add $64 * 12345, %eax
    and $(1 << 28) - 1, %eax
#if defined(DEPENDENT)
    add %edx, %eax
#elif defined(SAME_LINE)
    add %edx, %eax
    mov far + 8(%rax), %esi
#endif
    mov far(%rax), %edx
#endif
    dec %ecx
    jnz 1b
#include "../exit.inc"
