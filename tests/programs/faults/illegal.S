// An illegal instruction.
#include "start.inc"

    ud2                                 // faults
#include "after.inc"
