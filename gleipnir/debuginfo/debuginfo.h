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

/* Zeros if unknown. */
SourceLine debuginfo_line_at(DebugInfo *info, uint64_t pc);

#endif
