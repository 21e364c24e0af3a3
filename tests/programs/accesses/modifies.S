// An instruction that loads and stores one place is one M, locked or not.
#include "start.inc"

    addl $1, (%rbx)                     // M data 4
    sub %rax, 8(%rbx)                   // M data+8 8
    adc %al, (%rbx)                     // M data 1
    sbbw $1, (%rbx)                     // M data 2
    incq data(%rip)                     // M data 8
    negl (%rbx)                         // M data 4
    notb (%rbx)                         // M data 1
    rolq $3, (%rbx)                     // M data 8
    rcrl (%rbx)                         // M data 4
    shld $3, %eax, (%rbx)               // M data 4
    xadd %eax, (%rbx)                   // M data 4

    lock addl $1, (%rbx)                // M data 4
    lock adc %rax, (%rbx)               // M data 8
    lock sbbl $1, (%rbx)                // M data 4
    lock decw (%rbx)                    // M data 2
    lock negq (%rbx)                    // M data 8
    lock notl (%rbx)                    // M data 4
    lock xadd %rax, 8(%rbx)             // M data+8 8
    xchg %al, (%rbx)                    // M data 1
    xchg %rax, data                     // M data 8

    // Each pair succeeds and then fails; a failure writes the old value back.
    xor %eax, %eax
    mov $1, %ecx
    cmpxchg %ecx, 16(%rbx)              // M data+16 4
    cmpxchg %ecx, 16(%rbx)              // M data+16 4
    xor %eax, %eax
    lock cmpxchg %rcx, 24(%rbx)         // M data+24 8
    lock cmpxchg %rcx, 24(%rbx)         // M data+24 8
    xor %eax, %eax
    xor %edx, %edx
    cmpxchg8b data+32                   // M data+32 8
    lock cmpxchg8b data+32              // M data+32 8
    xor %eax, %eax
    xor %edx, %edx
    lock cmpxchg16b data+48             // M data+48 16
    cmpxchg16b data+48                  // M data+48 16

    // Two instructions are two records.
    mov (%rbx), %eax                    // L data 4
    mov %eax, (%rbx)                    // S data 4
    mov (%rbx), %eax                    // L data 4
    lock cmpxchg %ecx, (%rbx)           // M data 4

#include "exit.inc"
