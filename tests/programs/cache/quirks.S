// BODY runs 1,000 times, each time on memory that no cache holds.
#include "start.inc"
    mov $fresh, %ebx
    mov $1000, %r8d
1:  BODY
    add $1024, %ebx
    dec %r8d
    jnz 1b
#include "exit.inc"

    .bss
    .balign 4096
fresh:
    .skip 1024 * 1000
