// A repeated string instruction is one instruction, with accesses for each round.
#include "start.inc"

    mov $data, %esi
    mov $other, %edi
    xor %ecx, %ecx
    rep movsb
    mov $1, %ecx
    rep movsb                           // L data 1, S other 1
    mov $50, %ecx
    rep movsb                           // 50 rounds: L data+1+i 1, S other+1+i 1
    movsq                               // L data+51 8, S other+51 8
    lodsl                               // L data+59 4
    stosw                               // S other+59 2
    scasb                               // L other+61 1

    xor %eax, %eax
    mov $other, %edi
    mov $50, %ecx
    rep stosq                           // 50 rounds: S other+8*i 8
    rep stosq

    // These end early, at the byte that differs.
    movb $1, other+6                    // S other+6 1
    mov $data, %esi
    mov $other, %edi
    mov $50, %ecx
    repe cmpsb                          // 7 rounds, any order: L data+i 1, L other+i 1
    mov $1, %eax
    mov $other, %edi
    repne scasb                         // 7 rounds: L other+i 1

    // This one ends with its count.
    mov $3, %ecx
    repe cmpsb                          // 3 rounds, any order: L data+7+i 1, L other+7+i 1

    std
    mov $data+400, %esi
    mov $other+400, %edi
    mov $5, %ecx
    rep movsl                           // 5 rounds: L data+400-4*i 4, S other+400-4*i 4
    cld

    // Each time round the loop it is a new instruction.
    xor %edx, %edx
1:  mov $data, %edi                     // 6 times
    mov %edx, %ecx                      // 6 times
    rep stosb                           // 6 times, n rounds: S data+i 1
    inc %edx                            // 6 times
    cmp $6, %edx                        // 6 times
    jne 1b                              // 6 times

    // So it is when the loop jumps straight back to it.
    mov $data, %edi
    mov $2, %ecx
2:  rep stosb                           // 3 times, 2 rounds: S data+2*n+i 1
    mov $2, %ecx                        // 3 times
    cmp $data+6, %edi                   // 3 times
    jne 2b                              // 3 times

#include "exit.inc"
