/* Where a function's local variables lie, those of the functions inlined into it included. */
#ifndef GLEIPNIR_DEBUGINFO_LOCALS_H
#define GLEIPNIR_DEBUGINFO_LOCALS_H

#include "debuginfo/reader.h"

/* Adds the places and captures to the tables, and points function at them. */
void locals_read(Reader *reader, const Die *die, Function *function);

#endif
