/* Static or thread-local variables. The ELF symbol says where one is; DWARF adds its type. */
#ifndef GLEIPNIR_DEBUGINFO_GLOBALS_H
#define GLEIPNIR_DEBUGINFO_GLOBALS_H

#include "debuginfo/reader.h"

typedef struct {
    Tables *tables;
    uint32_t object;
    Storage storage;
    uint64_t bias; /* 0 for thread-local variables */
    Symbols *symbols;
    GArray *known; /* the answers given so far */
} Globals;

/* The caller fills in everything but known; symbols is taken over. */
void globals_init(Globals *globals);
void globals_deinit(Globals *globals);

/* Whether globals_find() could use DWARF for this address. */
bool globals_need_dwarf(const Globals *globals, uint64_t address);

/* reader is NULL without DWARF. Narrows extent to the addresses with the same answer. */
uint32_t globals_find(Globals *globals, Reader *reader, uint64_t address, uint64_t pc,
                      Extent *extent);

#endif
