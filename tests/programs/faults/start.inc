// How a test of a fault begins. With -DCAUGHT=signal, a handler leaves a record and exits with 0.
#include "../start.inc"

#ifdef CAUGHT
    .data
action:
    .quad handler, 0x04000000, restorer, 0 // SA_RESTORER

    .text
    mov $13, %eax                       // rt_sigaction(CAUGHT, &action, NULL, 8)
    mov $CAUGHT, %edi
    mov $action, %esi
    xor %edx, %edx
    mov $8, %r10d
    syscall

#ifndef OWN_HANDLER
    jmp 1f
handler:
restorer:
    incl other                          // M other 4
#include "../exit.inc"
1:
#endif
#endif

    // `guard` becomes a page that cannot be touched, right after the writable `edge`.
    .bss
edge:
    .skip 4096
guard:
    .skip 4096

    .text
    mov $10, %eax                       // mprotect(guard, 4096, PROT_NONE)
    mov $guard, %edi
    mov $4096, %esi
    xor %edx, %edx
    syscall

    // Completed accesses in the block that faults. They leave 0 in %rcx and `guard` in %rsi.
    movq $guard, 8(%rbx)                // S data+8 8
    mov 8(%rbx), %rsi                   // L data+8 8
    mov (%rbx), %rcx                    // L data 8
    incl -4(%rsi)                       // M guard-4 4
