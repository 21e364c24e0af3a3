/* How the CFA is computed at each instruction, from .eh_frame or .debug_frame. libdwarf would
 * parse a whole section first; this reads one function's record. */
#ifndef GLEIPNIR_DEBUGINFO_CFI_H
#define GLEIPNIR_DEBUGINFO_CFI_H

#include "debuginfo/elf-file.h"

typedef struct Cfi Cfi;

#define CFA_FROM_EXPRESSION UINT64_MAX

/* The CFA is reg + offset. */
typedef struct {
    Extent extent;
    uint64_t reg; /* or CFA_FROM_EXPRESSION */
    uint64_t offset;
    bool saves_register; /* the row says where a callee-saved register now lies */
} CfaRow;

/* debug_file holds the DWARF, and may be file itself. */
Cfi *cfi_new(const ElfFile *file, const ElfFile *debug_file);
void cfi_free(Cfi *cfi);

/* Appends the CfaRow rows of the record that covers pc, if it can be read. */
void cfi_read_rows(Cfi *cfi, uint64_t pc, GArray *rows);

#endif
