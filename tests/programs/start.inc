// How an assembly test begins. support/check_accesses.py explains the comments.
// gas gives no line to an instruction whose line number equals that of the one before it, even in
// another file. If the checker blames this file for your first instruction, move that down a line.
    .bss
    .balign 4096
data:
    .skip 4096
other:
    .skip 4096
    .skip 65536
stack:
    .skip 4096

    .text
    .globl _start
_start:
    mov $stack, %esp
    mov $data, %ebx
