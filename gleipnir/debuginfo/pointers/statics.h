/* The declared types of the static variables that a function touches. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_STATICS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_STATICS_H

#include "debuginfo/pointers/routine.h"

/* The view of a link-time address, if the routine's unit defines or declares a variable there. */
Views statics_view(const Routine *routine, uint64_t address);

/* If address is that of a variable's GOT slot, the variable's; else 0. */
uint64_t statics_in_slot(Reader *reader, uint64_t address);

#endif
