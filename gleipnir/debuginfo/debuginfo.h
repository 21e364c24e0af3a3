/* Reads one loaded ELF file, its symbols and its DWARF into the tables of a trace.
 *
 * Everything is lazy: a lookup reads only what it needs, and adds each function, variable and type
 * once. Damaged or unsupported information costs names and gives one notice; no lookup fails.
 * Use it from one thread at a time. It keeps working in both halves of a fork.
 */
#ifndef GLEIPNIR_DEBUGINFO_DEBUGINFO_H
#define GLEIPNIR_DEBUGINFO_DEBUGINFO_H

#include "trace/extent.h"
#include "trace/tables.h"

typedef struct DebugInfo DebugInfo;

typedef struct {
    Tables *tables;
    bool read_variables; /* if false, DWARF stays unread: there are only function symbols */
    /* Takes one line for the user, which names the file, the cause and any remedy. */
    void (*notice)(void *context, const char *message);
    void *context;
    /* Memory, zero at first, in which processes leave decompressed sections for each other. It may
     * be NULL. */
    void *section_store;
    size_t section_store_size;
} DebugOptions;

/* Opens the file whose bytes from file_offset on were mapped executable at address, and adds its
 * Object row. Reads only the ELF headers and notes, and keeps the file, which may be deleted
 * afterwards. Fails if that is not an executable segment of an ELF file for this processor. */
DebugInfo *debuginfo_open(const DebugOptions *options, const char *path, uint64_t address,
                          uint64_t file_offset, GError **error);
void debuginfo_close(DebugInfo *info);

uint32_t debuginfo_object(const DebugInfo *info);

/* Whether gleipnir.h left the note of a plain or global start marker. */
bool debuginfo_has_start_marker(const DebugInfo *info);

/* Whether the file, or a debug file found for it, has DWARF. Does not read the DWARF. */
bool debuginfo_has_dwarf(DebugInfo *info);

/* Whether a notice has said why a debug file is not used. */
bool debuginfo_explained_debug_file(const DebugInfo *info);

/* The function whose code holds pc, with its places and captures, or 0. Inlined code belongs to
 * the function it was inlined into, and a .cold part to the function it was split from. */
uint32_t debuginfo_function_at(DebugInfo *info, uint64_t pc, Extent *extent);

/* The static variable that holds address, or 0. The variables returned never overlap. pc is an
 * instruction that touches the address, perhaps in another object: its unit is the first place
 * to look. */
uint32_t debuginfo_variable_at(DebugInfo *info, uint64_t address, uint64_t pc, Extent *extent);

/* The same for an offset into the object's thread-local block; the extent holds offsets too. */
uint32_t debuginfo_thread_variable_at(DebugInfo *info, uint64_t offset, uint64_t pc,
                                      Extent *extent);

/* Completes a static variable that was just added without a type, if it is the program's copy of a
 * variable of one of the libraries, which are DebugInfo or NULL. */
void debuginfo_type_copy(DebugInfo *info, uint32_t variable, const GPtrArray *libraries);

/* Zeros if unknown. */
SourceLine debuginfo_line_at(DebugInfo *info, uint64_t pc);

/* What a pointer points to. */
typedef struct {
    uint32_t type; /* 0 if unknown, void or incomplete; else it has a size */
    StringId
        name; /* of the pointer, as the source could write it: `p`, `list->head`, `rows[]`; or 0 */
} Pointee;

/* An instruction's memory operand is at pointer + offset, plus, unless stride is 0, some unknown
 * multiple of stride, which may be 1. */
typedef struct {
    Pointee pointee;
    int64_t offset;
    uint32_t stride;
} PointerUse;

/* The typed pointer through which the instruction at pc reaches memory; zeros if that is unsure. */
PointerUse debuginfo_pointer_at(DebugInfo *info, uint64_t pc);

/* Does the slow part of debuginfo_pointer_at() for the function at pc, ahead of need. */
void debuginfo_prepare_pointers(DebugInfo *info, uint64_t pc);

/* What the code around a call does with the fresh block that the callee returns. */
typedef struct {
    /* The innermost function here, inlined or not, that is the user's own: neither a `void *`
     * wrapper of an allocator nor from the standard library. Zeros if there is none. */
    SourceLine site;
    SourceLine innermost; /* of the call itself, whoever's it is */
    Pointee pointee;      /* of the pointer to the block's first byte */
    bool returns_block;   /* the function's own result is the callee's, unchanged */
    /* If not 0, the instruction that stores the block's address in a Fortran descriptor. The
     * pointee is then the array's element. */
    uint64_t descriptor_store;
} AllocationUse;

/* pc is any byte of the call instruction. */
AllocationUse debuginfo_allocation_at(DebugInfo *info, uint64_t pc);

/* Calls `found` with the address of each function that the file defines under one of the symbol
 * names, which end in NULL. Reads no DWARF and no separate debug file. */
void debuginfo_find_symbols(DebugInfo *info, const char *const *names,
                            void (*found)(void *context, unsigned name, uint64_t address),
                            void *context);

#endif
