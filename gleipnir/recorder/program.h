/* Fills the tables as the tool reports objects and blocks, reading debug information on demand. */
#ifndef GLEIPNIR_RECORDER_PROGRAM_H
#define GLEIPNIR_RECORDER_PROGRAM_H

#include "debuginfo/debuginfo.h"
#include "recorder/protocol.h"
#include "trace/address_map.h"

typedef struct Program Program;

Program *program_new(const DebugOptions *options, bool with_source_lines);
void program_set_entry_point(Program *program, uint64_t address);

/* Returns the new object, or 0 if the mapping is none or belongs to a known one. */
uint32_t program_map_code(Program *program, const MapCodeMessage *mapping, WatchAnswer *watched);
/* Uses idle time to open the debug information of code that is about to run. */
void program_look_ahead(Program *program);

void program_unmap(Program *program, const RangeEvent *range);

bool program_has_start_marker(const Program *program);
void program_answer_captures(Program *program, uint64_t pc, FunctionAnswer *answer);
void program_add_block(Program *program, const BlockMessage *message);

/* The row for a pc that unwinding found. */
uint32_t program_instruction_at(Program *program, uint64_t pc);

DebugInfo *program_debug_info_at(const Program *program, uint64_t address, Extent *extent);

const Tables *program_tables(const Program *program);
/* Whether the address is in the executable itself. */
bool program_holds(const Program *program, uint64_t address);

/* As a trace spells it; empty if it is unknown. */
const char *program_function_name(Program *program, uint64_t pc);

/* The root and type of a variable for what the pointer points to. */
Variable program_variable_for(Program *program, Pointee pointee);

/* A length of 0 is unknown. */
uint32_t program_array_of(Program *program, uint32_t element, uint32_t flags, int64_t lower_bound,
                          uint64_t length);

/* Adds the row unless this function has added an equal one. */
uint32_t program_add_variable_once(Program *program, const Variable *variable);

VariableFinder program_variable_finder(Program *program);

#endif
