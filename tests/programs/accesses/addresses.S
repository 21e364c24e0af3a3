// Ways to form an address, and operands that look like accesses and are none.
#include "start.inc"

    lea 8(%rbx,%rbx,2), %rax
    nopl 8(%rbx)
    nopw 0(%rbx,%rbx)
    prefetcht0 (%rbx)
    prefetchnta 64(%rbx)
    prefetchw (%rbx)
    mfence

    mov $3, %ecx
    mov 8(%rbx,%rcx,8), %al             // L data+32 1
    mov data(,%rcx,4), %ax              // L data+12 2
    mov data+63(%rip), %eax             // L data+63 4
    movabs data+4093, %rax              // L data+4093 8
    movabs %eax, other                  // S other 4

    // Bases that are not known at translation.
    mov %rbx, other                     // S other 8
    mov other, %rsi                     // L other 8
    mov %al, 100(%rsi)                  // S data+100 1
    add $200, %rsi
    mov %al, -1(%rsi)                   // S data+199 1
    sub $100, %rsi
    mov %al, (%rsi,%rcx,2)              // S data+106 1
    mov other, %rsi                     // L other 8
    bts $40, %rsi
    mov %al, 1(%esi)                    // S data+1 1

    mov $158, %eax                      // arch_prctl(ARCH_SET_FS, other)
    mov $0x1002, %edi
    mov $other, %esi
    syscall
    mov %fs:16, %rax                    // L other+16 8
    incl %fs:-4                         // M other-4 4

#include "exit.inc"
