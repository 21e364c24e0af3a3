// An aligned move from an address that is not.
#include "start.inc"

    movaps 1(%rbx,%rcx), %xmm0          // faults
#include "after.inc"
