// A modify of read-only memory, whose load alone would succeed.
#include "start.inc"

    incl _start                         // faults
#include "after.inc"
