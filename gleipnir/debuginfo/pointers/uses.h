/* The typed pointer behind each memory operand. A function is analysed when first asked about. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_USES_H
#define GLEIPNIR_DEBUGINFO_POINTERS_USES_H

#include "debuginfo/reader.h"

PointerUse uses_find(Reader *reader, uint64_t pc);

/* Analyses the function at pc now, instead of when it is first asked about. */
void uses_prepare(Reader *reader, uint64_t pc);

#endif
