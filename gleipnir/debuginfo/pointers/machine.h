/* Runs single operations on facts instead of values. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_MACHINE_H
#define GLEIPNIR_DEBUGINFO_POINTERS_MACHINE_H

#include "debuginfo/pointers/callees.h"
#include "debuginfo/pointers/facts.h"

/* A cell is a register, by its number, or one of the stack slots that come after them. */
enum {
    MAX_CELLS = 192,
    NO_CELL = MAX_CELLS,
};

typedef struct {
    const Routine *routine;
    FactPool *pool;
    unsigned followed_call; /* the operation whose result is the block, or NO_OPERATION */
    unsigned cell_count;
    const Fact *cells[MAX_CELLS];
    GHashTable *slots;     /* a frame offset to its cell */
    struct Recall *recall; /* for each operation */
} Machine;

void machine_init(Machine *machine, const Routine *routine, unsigned followed_call);
void machine_deinit(Machine *machine);

/* Makes the cell if need be; NO_CELL if there is no room. */
unsigned machine_slot(Machine *machine, int64_t frame_offset);

void machine_point_into_frame(Machine *machine, unsigned reg, int64_t frame_offset);

/* Gives the view to the cell, and to the cells that hold copies of its value. */
void machine_learn(Machine *machine, unsigned cell, View view);

/* The address of the operation's memory operand. */
Fact machine_address(const Machine *machine, const Operation *operation);

void machine_step(Machine *machine, unsigned index, const Callee *callee);

#endif
