#include "debuginfo/line-program.h"

#include <dwarf.h>

#include "debuginfo/amd64.h"

typedef struct {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    bool has_row;
    bool is_live;
    LineRow last_row;
} Sequence;

typedef struct {
    const LineProgram *program;
    Cursor cursor;
    Extent code;
    GArray *rows;
    Sequence sequence;
} Machine;

static const Sequence new_sequence = {.file = 1, .line = 1};

LineProgram line_program_at(Bytes section, uint64_t offset)
{
    unsigned offset_size = 0;
    Cursor outer = cursor_at(section, offset);
    Cursor record = cursor_record(&outer, &offset_size);
    LineProgram program = {.version = cursor_unsigned(&record, 2)};
    if (program.version >= 5)
        cursor_bytes(&record, 2); /* the sizes of an address and a segment selector */
    Cursor header = cursor_at(cursor_bytes(&record, cursor_unsigned(&record, offset_size)), 0);
    program.address_step = cursor_unsigned(&header, 1);
    cursor_bytes(&header, program.version >= 4 ? 2 : 1); /* operations per instruction, is_stmt */
    program.line_base = (int)cursor_signed(&header, 1);
    program.line_range = cursor_unsigned(&header, 1);
    program.first_special_opcode = cursor_unsigned(&header, 1);
    program.operand_counts = cursor_bytes(&header, program.first_special_opcode - 1);
    if (!header.failed && program.line_range)
        program.instructions = record.rest;
    return program;
}

static void add_row(Machine *machine)
{
    Sequence *sequence = &machine->sequence;
    sequence->last_row.extent.end = sequence->address;
    if (!sequence->has_row)
        sequence->is_live = extent_holds(machine->code, sequence->address);
    else if (sequence->is_live && !extent_is_empty(sequence->last_row.extent))
        g_array_append_val(machine->rows, sequence->last_row);
    sequence->has_row = true;
    sequence->last_row = (LineRow){{sequence->address, 0}, sequence->file, sequence->line};
}

static void run_extended(Machine *machine)
{
    Cursor operands = cursor_at(cursor_bytes(&machine->cursor, cursor_uleb(&machine->cursor)), 0);
    uint64_t opcode = cursor_unsigned(&operands, 1);
    if (opcode == DW_LNE_set_address) {
        machine->sequence.address = cursor_unsigned(&operands, WORD_SIZE);
    } else if (opcode == DW_LNE_end_sequence) {
        add_row(machine);
        machine->sequence = new_sequence;
    }
}

static uint64_t special_advance(const LineProgram *program, unsigned opcode)
{
    return (uint64_t)(opcode - program->first_special_opcode) / program->line_range *
           program->address_step;
}

static void run_standard(Machine *machine, unsigned opcode)
{
    const LineProgram *program = machine->program;
    Sequence *sequence = &machine->sequence;
    Cursor *cursor = &machine->cursor;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        sequence->address += cursor_uleb(cursor) * program->address_step;
        break;
    case DW_LNS_const_add_pc:
        sequence->address += special_advance(program, UINT8_MAX);
        break;
    case DW_LNS_fixed_advance_pc:
        sequence->address += cursor_unsigned(cursor, 2);
        break;
    case DW_LNS_advance_line:
        sequence->line += (uint32_t)cursor_sleb(cursor);
        break;
    case DW_LNS_set_file:
        sequence->file = cursor_uleb(cursor);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts.data[opcode - 1]; i++)
            cursor_uleb(cursor);
    }
}

bool line_program_run(const LineProgram *program, Extent code, GArray *rows)
{
    Machine machine = {program, cursor_at(program->instructions, 0), code, rows, new_sequence};
    while (machine.cursor.rest.size) {
        unsigned opcode = cursor_unsigned(&machine.cursor, 1);
        if (opcode >= program->first_special_opcode) {
            machine.sequence.address += special_advance(program, opcode);
            machine.sequence.line +=
                program->line_base + (opcode - program->first_special_opcode) % program->line_range;
            add_row(&machine);
        } else if (opcode) {
            run_standard(&machine, opcode);
        } else {
            run_extended(&machine);
        }
    }
    return !machine.cursor.failed;
}
