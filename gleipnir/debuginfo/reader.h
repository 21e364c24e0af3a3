/* What the parts that read DWARF share about one loaded file. They all work in link-time
 * addresses, and add the bias as they write a row. */
#ifndef GLEIPNIR_DEBUGINFO_READER_H
#define GLEIPNIR_DEBUGINFO_READER_H

#include "debuginfo/die.h"
#include "debuginfo/symbols.h"

typedef struct {
    Tables *tables;
    uint64_t bias;
    const ElfFile *file; /* the loaded one */
    Notices *notices;
    const Symbols *functions;
    const Symbols *data; /* set before pointers are analysed */
    Extent code;
    /* In split DWARF, gcc gives a thread-local variable's address in here instead of its offset. */
    Extent tls_template;
    DwarfFile *dwarf;
    struct Cfi *cfi;
    struct UnitMap *unit_map;
    GHashTable *outlines;    /* Unit to Outline */
    GHashTable *line_tables; /* Unit to LineTable */
    GHashTable *types;       /* die_key() to a row of types */
    GHashTable *classes;     /* a qualified name to the DieRef that defines it */
    GHashTable *locals;      /* die_key() to a row of variables */
    GHashTable *layouts;     /* die_key() to Layout */
    GPtrArray *owned_layouts;
    GPtrArray *routines;      /* the latest ones */
    GHashTable *pointer_uses; /* a function's die_key() to what its analysis found */
    GStringChunk *pointer_names;
    GHashTable *variable_slots; /* see symbols_read_variable_slots(); NULL until needed */
} Reader;

/* The rest of the Reader is filled in by the caller. */
void reader_init(Reader *reader, const ElfFile *debug_file);
void reader_deinit(Reader *reader);

/* Linkers leave the ranges of discarded code in place, at address 0 or near it, or just below
 * 2^64. */
bool reader_is_live_code(const Reader *reader, Extent extent);

#endif
