/* Functions. The ELF symbol gives the name; DWARF joins the parts and adds the locals. */
#ifndef GLEIPNIR_DEBUGINFO_FUNCTIONS_H
#define GLEIPNIR_DEBUGINFO_FUNCTIONS_H

#include "debuginfo/reader.h"

typedef struct {
    Tables *tables;
    uint32_t object;
    Symbols *symbols;
    GHashTable *known; /* the address of its entry to a row of functions */
} Functions;

/* The caller fills in everything but known; symbols is taken over. */
void functions_init(Functions *functions);
void functions_deinit(Functions *functions);

/* Whether functions_find() could use DWARF for this address. */
bool functions_need_dwarf(const Functions *functions, uint64_t pc);

/* reader is NULL without DWARF. Narrows extent to the addresses with the same answer. */
uint32_t functions_find(Functions *functions, Reader *reader, uint64_t pc, Extent *extent);

#endif
