// A late round of a string instruction.
#include "start.inc"

    lea -13(%rsi), %rdi
    mov $50, %ecx
    rep stosb                           // 13 rounds: S guard-13+i 1
#include "after.inc"
