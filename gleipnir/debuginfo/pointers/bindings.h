/* Reads where a function, and the functions inlined into it, keep pointers. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_BINDINGS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_BINDINGS_H

#include "debuginfo/pointers/routine.h"

/* Fills in the routine's bindings, frame objects, call sites and realignment. */
void bindings_read(Routine *routine, const Die *function);

#endif
