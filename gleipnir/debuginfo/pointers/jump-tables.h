/* Finds where the indirect jumps of a function go. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_JUMP_TABLES_H
#define GLEIPNIR_DEBUGINFO_POINTERS_JUMP_TABLES_H

#include "debuginfo/pointers/routine.h"

typedef struct {
    uint64_t address;
    uint32_t registers; /* a bit for each one that its address is put in */
    GArray *targets;    /* unsigned: indexes of operations */
} JumpTable;

/* The JumpTable rows: any data that the function refers to and that lists its instructions. */
GArray *jump_tables_read(const Routine *routine);

/* Appends the indexes (unsigned) of the tables that the jump may use: none for a tail call. */
void jump_tables_of(const Routine *routine, const GArray *tables, unsigned jump, GArray *used);

#endif
