/* The ELF symbols of one kind, by link-time address. */
#ifndef GLEIPNIR_DEBUGINFO_SYMBOLS_H
#define GLEIPNIR_DEBUGINFO_SYMBOLS_H

#include "debuginfo/elf-file.h"
#include "debuginfo/extents.h"

typedef enum {
    SYMBOLS_CODE,
    SYMBOLS_DATA,
    SYMBOLS_THREAD,
} SymbolKind;

typedef struct {
    Extent extent;
    const char *name;
    uint32_t source_file; /* which source file it is private to, counted from 1; else 0 */
    bool is_global;
    bool is_stub; /* in the PLT; name is the target's */
    bool is_unsized;
} Symbol;

/* Rows either have the same extent, and are aliases, or do not overlap. */
typedef struct {
    GArray *rows;
    bool is_complete; /* static functions and variables have symbols too */
} Symbols;

/* debug_file may be NULL. The files must outlive the result. */
Symbols *symbols_read(const ElfFile *file, const ElfFile *debug_file, SymbolKind kind);
void symbols_free(Symbols *symbols);

/* Reports each function that the file itself defines under one of the names, which end in NULL.
 * Adds bias to its address. */
void symbols_scan(const ElfFile *file, const char *const *names, uint64_t bias,
                  void (*found)(void *context, unsigned name, uint64_t address), void *context);

/* Maps each GOT slot to the address of the file's own variable that it is likely to hold. */
GHashTable *symbols_read_variable_slots(const ElfFile *file);

/* The first alias that holds address, or NULL. Narrows around, if given, to it or to the gap. */
const Symbol *symbols_find(const Symbols *symbols, uint64_t address, Extent *around);
const Symbol *symbols_next_alias(const Symbols *symbols, const Symbol *symbol);

/* The alias that users know. source_name is what DWARF calls it, or NULL. */
const Symbol *symbols_best_alias(const Symbols *symbols, const Symbol *first,
                                 const char *source_name);

/* The function that a .cold part was split from; any other symbol gives itself. */
const Symbol *symbols_hot_part(const Symbols *symbols, const Symbol *symbol);

#endif
