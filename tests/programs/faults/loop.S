// A late round of a loop that is small enough to unroll.
#include "start.inc"

    sub $4*1003, %rsi
1:  mov %eax, (%rsi)                    // 1003 times, faults: S guard-4*1003+4*n 4
    add $4, %rsi                        // 1003 times
    jmp 1b                              // 1003 times
#include "after.inc"
