// How an assembly test begins. support/check_accesses.py explains the comments.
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
