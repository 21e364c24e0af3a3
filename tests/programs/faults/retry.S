// The handler makes the page writable and returns, so the store runs again and counts once.
#define CAUGHT 11
#define OWN_HANDLER
#include "start.inc"

    mov %eax, 4(%rsi)                   // 1 times, faults: S guard+4 4
    mov 8(%rsi), %eax                   // L guard+8 4
#include "../exit.inc"

handler:
    mov $10, %eax                       // mprotect(guard, 4096, PROT_READ + PROT_WRITE)
    mov $guard, %edi
    mov $4096, %esi
    mov $3, %edx
    syscall
    ret                                 // L ? 8
restorer:
    mov $15, %eax                       // rt_sigreturn()
    syscall
