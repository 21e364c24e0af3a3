// A bit test touches the operand-sized word that holds the bit, and no memory for a register.
#include "start.inc"

    mov $100, %ecx
    bt %rcx, %rax
    bt %ecx, %eax
    bt %cx, %ax
    bts %rcx, %rax
    btr %ecx, %eax
    btc %rcx, %rax
    bt $5, %rax

    bt %cx, (%rbx)                      // L data+12 2
    bt %ecx, (%rbx)                     // L data+12 4
    bt %rcx, (%rbx)                     // L data+8 8
    bts %ecx, (%rbx)                    // M data+12 4
    btr %rcx, (%rbx)                    // M data+8 8
    btc %rcx, data                      // M data+8 8
    lock bts %rcx, (%rbx)               // M data+8 8
    mov $-1, %rcx
    bt %rcx, 64(%rbx)                   // L data+56 8
    bts %ecx, 64(%rbx)                  // M data+60 4

    // The word is counted from the operand, aligned or not.
    mov $41, %ecx
    bt %ecx, 1(%rbx)                    // L data+5 4

    // An immediate wraps around within the operand.
    btl $43, (%rbx)                     // L data 4
    btq $43, (%rbx)                     // L data 8
    btsw $9, (%rbx)                     // M data 2
    lock btrq $63, (%rbx)               // M data 8

    // A bit number that is not known at translation.
    movq $200, other                    // S other 8
    mov other, %rcx                     // L other 8
    bt %rcx, (%rbx)                     // L data+24 8
    bt %rcx, %rax

#include "exit.inc"
