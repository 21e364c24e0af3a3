/* Runs a line number program. libdwarf allocates each row, and its release 20210528 starts a
 * DWARF 5 sequence in the wrong file. */
#ifndef GLEIPNIR_DEBUGINFO_LINE_PROGRAM_H
#define GLEIPNIR_DEBUGINFO_LINE_PROGRAM_H

#include "debuginfo/extents.h"
#include "trace/cursor.h"

typedef struct {
    unsigned version; /* need not be the unit's */
    unsigned address_step;
    int line_base;
    unsigned line_range;
    unsigned first_special_opcode;
    Bytes operand_counts;
    Bytes instructions; /* data is NULL if the header is invalid */
} LineProgram;

typedef struct {
    Extent extent;
    uint32_t file;
    uint32_t line;
} LineRow;

LineProgram line_program_at(Bytes section, uint64_t offset);

/* Appends LineRow rows, for the sequences that start within code. Of several rows for one address
 * it keeps the last, which is the innermost inlined line. False if the program is invalid. */
bool line_program_run(const LineProgram *program, Extent code, GArray *rows);

#endif
