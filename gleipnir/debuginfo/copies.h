/* A program that is not position-independent holds its own copy of a library's variable. */
#ifndef GLEIPNIR_DEBUGINFO_COPIES_H
#define GLEIPNIR_DEBUGINFO_COPIES_H

#include "debuginfo/symbols.h"

/* The set of the addresses of such copies. */
GHashTable *copies_read(const ElfFile *file);

/* The exported symbol that a copy with this name and size was made from, or NULL. */
const Symbol *copies_find_original(const Symbols *symbols, const char *name, uint64_t size);

#endif
