// A load from a bad address, whose result nothing uses.
#include "start.inc"

    mov (%rsi), %eax                    // faults
    xor %eax, %eax                      // never
#include "after.inc"
