// A load from a bad address.
#include "start.inc"

    mov (%rsi), %eax                    // faults
#include "after.inc"
