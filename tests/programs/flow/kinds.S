// A branch of each kind. Each, and each place that one leads to, has a label.
    .data
pointer:
    .quad by_memory
bytes:
    .skip 64
stack:

    .text
    .globl _start
_start:
    mov $stack, %esp
    mov $2, %ecx
again:
    dec %ecx
twice:
    jnz again
hop:
    jmp landed
    ud2
landed:
    mov $3, %ecx
    mov $bytes, %edi
    rep stosb
calls:
    call leaf
back:
    mov $leaf, %eax
calls_register:
    call *%rax
back_again:
    jmp *pointer(%rip)
by_memory:
    mov $2, %ecx
counts:
    loop counts
on_zero:
    jrcxz end
    ud2
end:
    // Valgrind knows this one's outcome when it translates.
    xor %eax, %eax
never:
    jnz _start
#include "../exit.inc"

leaf:
    ret
