/* What this folder needs to know about amd64 code. */
#ifndef GLEIPNIR_DEBUGINFO_AMD64_H
#define GLEIPNIR_DEBUGINFO_AMD64_H

#include <glib.h>

#include "trace/cursor.h"

/* DWARF numbers. */
enum {
    REGISTER_BASE_POINTER = 3, /* clang's, in a realigned frame of variable size */
    REGISTER_FRAME_POINTER = 6,
    REGISTER_STACK_POINTER = 7,
    REGISTER_COUNT = 16,
};

enum {
    WORD_SIZE = 8,
    CALL_ALIGNMENT = 16, /* of the stack pointer at a call */
    MAPPING_ALIGNMENT = 4096,
};

bool amd64_relocation_calls_resolver(uint32_t type);
bool amd64_relocation_fills_got(uint32_t type);
bool amd64_relocation_copies(uint32_t type);

/* The size of each entry of a PLT section. */
unsigned amd64_stub_size(Bytes section);

/* The GOT slot through which the PLT entry at address jumps, or 0. */
uint64_t amd64_stub_slot(Bytes stub, uint64_t address);

/* For each register that points into the aligned part of a realigned frame, the first instruction
 * at which it does; else 0. */
typedef struct {
    uint64_t settled_at[REGISTER_COUNT];
    bool pushes_later; /* so the stack pointer differs at some call */
} Realignment;

Realignment amd64_find_realignment(Bytes code, uint64_t address);

/* Appends the address (uint64_t) that follows each plain store to reg + offset. */
void amd64_find_stores(Bytes code, uint64_t address, unsigned reg, int64_t offset, GArray *after);

/* The address of the last subtraction of a register from the stack pointer, if the code runs
 * straight from there to its end; else 0. */
uint64_t amd64_find_last_alloca(Bytes code, uint64_t address);

#endif
