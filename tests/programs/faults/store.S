// A store to a bad address that is known at translation.
#include "start.inc"

    mov %eax, guard                     // faults
#include "after.inc"
