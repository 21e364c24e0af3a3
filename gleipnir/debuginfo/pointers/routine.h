/* One function, as the analysis sees it: its instructions, and what DWARF says along them. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_ROUTINE_H
#define GLEIPNIR_DEBUGINFO_POINTERS_ROUTINE_H

#include "debuginfo/pointers/amd64-operations.h"
#include "debuginfo/pointers/views.h"

enum {
    MAX_ROUTINE_OPERATIONS = 100000,
    NO_OPERATION = MAX_ROUTINE_OPERATIONS + 1,
};

/* Offsets in a realigned frame count from here, well away from those that count from the CFA. */
#define REALIGNED_FRAME (-(INT64_C(1) << 40))

/* While the code runs, a register or a stack slot holds a pointer. */
typedef struct {
    Extent code;
    unsigned reg; /* or OPERAND_MEMORY */
    int64_t frame_offset;
    View view;
} Binding;

/* A variable, or a piece of one, that lives in the frame. */
typedef struct {
    Extent code;
    int64_t frame_offset;
    int64_t size;
    View view; /* of its first byte */
} FrameObject;

typedef struct {
    Reader *reader;
    DieRef die;
    uint64_t entry;
    GArray *ranges;         /* ListEntry, sorted */
    GArray *operations;     /* Operation, by address */
    GArray *cfa_rows;       /* CfaRow, sorted */
    GArray *bindings;       /* Binding; inner scopes come later */
    GArray *frame_objects;  /* FrameObject */
    GHashTable *call_sites; /* a return address to the DieRef of the callee */
    GHashTable *statics;    /* a Symbol to its View, once it is needed */
    Realignment realignment;
} Routine;

/* The function that has code at pc, and that range of its code. */
DieRef routine_find(Reader *reader, uint64_t pc, Extent *range);

/* NULL if the function cannot be decoded or is too long. It lasts until the next call. */
const Routine *routine_of(Reader *reader, DieRef function);
void routine_free(Routine *routine);

/* How many operations start before address. */
unsigned routine_rank(const Routine *routine, uint64_t address);

/* The index of the operation that starts at address, or NO_OPERATION. */
unsigned routine_index(const Routine *routine, uint64_t address);

static inline const Operation *routine_operation(const Routine *routine, unsigned index)
{
    return &g_array_index(routine->operations, Operation, index);
}

#endif
