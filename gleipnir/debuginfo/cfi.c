#include "debuginfo/cfi.h"

#include <dwarf.h>

#include "debuginfo/amd64.h"
#include "debuginfo/extents.h"

enum {
    MAX_REMEMBERED_ROWS = 16,
    PRIMARY_OPERATION_MASK = 0xc0,
    ENCODING_FORMAT_MASK = 0x0f,
    ENCODING_SIGNED = 0x08,
};

typedef struct {
    Extent extent;
    uint64_t offset;
} IndexRow;

typedef struct {
    Bytes bytes;
    uint64_t address;
    bool is_eh_frame;
    GArray *index; /* IndexRow; built only if there is no search table */
} FrameSection;

struct Cfi {
    const ElfFile *debug_file;
    FrameSection eh_frame;
    FrameSection debug_frame;
    Bytes search_table; /* pairs of a code address and a record's, as 32-bit offsets from: */
    uint64_t search_base;
};

/* An FDE and what its CIE adds. */
typedef struct {
    Extent extent;
    uint64_t code_factor;
    uint64_t data_factor;
    unsigned encoding;
    bool has_augmentation;
    Bytes initial_program;
    Bytes program;
} Record;

typedef struct {
    const Record *record;
    CfaRow row;
    CfaRow remembered[MAX_REMEMBERED_ROWS];
    unsigned remembered_count;
    GArray *rows;
} Machine;

static uint64_t read_encoded(Cursor *cursor, unsigned encoding)
{
    bool is_signed = encoding & ENCODING_SIGNED;
    unsigned format = encoding & ENCODING_FORMAT_MASK & ~ENCODING_SIGNED;
    if (format == DW_EH_PE_uleb128)
        return cursor_leb(cursor, is_signed);
    unsigned size = WORD_SIZE;
    if (format == DW_EH_PE_udata2 || format == DW_EH_PE_udata4)
        size = format == DW_EH_PE_udata2 ? 2 : 4;
    return is_signed ? (uint64_t)cursor_signed(cursor, size) : cursor_unsigned(cursor, size);
}

static bool read_cie(const FrameSection *section, uint64_t offset, Record *record)
{
    unsigned offset_size = 0;
    Cursor outer = cursor_at(section->bytes, offset);
    Cursor cursor = cursor_record(&outer, &offset_size);
    cursor_bytes(&cursor, offset_size);
    uint64_t version = cursor_unsigned(&cursor, 1);
    const char *augmentation = cursor_string(&cursor);
    if (!augmentation || (*augmentation && *augmentation != 'z'))
        return false;
    if (version >= 4)
        cursor_bytes(&cursor, 2); /* the sizes of an address and a segment selector */
    record->code_factor = cursor_uleb(&cursor);
    record->data_factor = cursor_sleb(&cursor);
    cursor_uleb(&cursor); /* the return address's column */

    record->has_augmentation = *augmentation;
    Cursor data = cursor_at(cursor_bytes(&cursor, *augmentation ? cursor_uleb(&cursor) : 0), 0);
    for (const char *letter = augmentation; *letter; letter++) {
        if (*letter == 'R')
            record->encoding = cursor_unsigned(&data, 1);
        else if (*letter == 'P')
            read_encoded(&data, cursor_unsigned(&data, 1));
        else if (*letter == 'L')
            cursor_bytes(&data, 1);
    }
    record->initial_program = cursor.rest;
    return !cursor.failed && !data.failed;
}

/* False for a CIE. */
static bool read_record(const FrameSection *section, uint64_t offset, Record *record)
{
    unsigned offset_size = 0;
    Cursor outer = cursor_at(section->bytes, offset);
    Cursor cursor = cursor_record(&outer, &offset_size);
    if (cursor.failed)
        return false;
    uint64_t link_offset = (uint64_t)(cursor.rest.data - section->bytes.data);
    uint64_t link = cursor_unsigned(&cursor, offset_size);
    *record = (Record){0};
    if ((section->is_eh_frame && !link) ||
        !read_cie(section, section->is_eh_frame ? link_offset - link : link, record))
        return false;

    uint64_t start = read_encoded(&cursor, record->encoding);
    if ((record->encoding & ~ENCODING_FORMAT_MASK) == DW_EH_PE_pcrel)
        start += section->address + link_offset + offset_size;
    record->extent = (Extent){start, start + read_encoded(&cursor, record->encoding)};
    if (record->has_augmentation)
        cursor_bytes(&cursor, cursor_uleb(&cursor));
    record->program = cursor.rest;
    return !cursor.failed && start;
}

static uint64_t search_index(FrameSection *section, uint64_t pc)
{
    if (!section->index) {
        section->index = g_array_new(FALSE, FALSE, sizeof(IndexRow));
        unsigned offset_size = 0;
        for (Cursor cursor = cursor_at(section->bytes, 0); cursor.rest.size;
             cursor_record(&cursor, &offset_size)) {
            uint64_t offset = section->bytes.size - cursor.rest.size;
            Record record;
            if (read_record(section, offset, &record))
                g_array_append_vals(section->index, &(IndexRow){record.extent, offset}, 1);
        }
        extents_sort(section->index);
    }
    const IndexRow *row = extents_find(section->index, pc, NULL);
    return row ? row->offset : UINT64_MAX;
}

static uint64_t table_address(const Cfi *cfi, uint64_t offset)
{
    Cursor cursor = cursor_at(cfi->search_table, offset);
    return cfi->search_base + cursor_signed(&cursor, 4);
}

static uint64_t search_table(const Cfi *cfi, uint64_t pc)
{
    uint64_t low = 0;
    uint64_t high = cfi->search_table.size / 8;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (table_address(cfi, middle * 8) <= pc)
            low = middle;
        else
            high = middle;
    }
    return table_address(cfi, low * 8 + 4) - cfi->eh_frame.address;
}

static bool find_record(Cfi *cfi, uint64_t pc, Record *record)
{
    uint64_t offset =
        cfi->search_table.size ? search_table(cfi, pc) : search_index(&cfi->eh_frame, pc);
    if (read_record(&cfi->eh_frame, offset, record) && extent_holds(record->extent, pc))
        return true;
    cfi->debug_frame.bytes = elf_file_read_named(cfi->debug_file, ".debug_frame");
    return read_record(&cfi->debug_frame, search_index(&cfi->debug_frame, pc), record);
}

static void end_row(Machine *machine, uint64_t end)
{
    CfaRow *row = &machine->row;
    row->extent.end = end;
    if (extent_is_empty(row->extent))
        return;
    g_array_append_val(machine->rows, *row);
    row->extent.start = end;
    row->saves_register = false;
}

static void advance(Machine *machine, uint64_t steps)
{
    end_row(machine, machine->row.extent.start + steps * machine->record->code_factor);
}

static bool run_extended_operation(Machine *machine, Cursor *cursor, unsigned operation)
{
    CfaRow *row = &machine->row;
    switch (operation) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        advance(machine, cursor_unsigned(cursor, 1U << (operation - DW_CFA_advance_loc1)));
        return true;
    case DW_CFA_def_cfa:
        row->reg = cursor_uleb(cursor);
        row->offset = cursor_uleb(cursor);
        return true;
    case DW_CFA_def_cfa_sf:
        row->reg = cursor_uleb(cursor);
        row->offset = cursor_sleb(cursor) * machine->record->data_factor;
        return true;
    case DW_CFA_def_cfa_register:
        row->reg = cursor_uleb(cursor);
        return true;
    case DW_CFA_def_cfa_offset:
        row->offset = cursor_uleb(cursor);
        return true;
    case DW_CFA_def_cfa_offset_sf:
        row->offset = cursor_sleb(cursor) * machine->record->data_factor;
        return true;
    case DW_CFA_def_cfa_expression:
        row->reg = CFA_FROM_EXPRESSION;
        cursor_bytes(cursor, cursor_uleb(cursor));
        return true;
    case DW_CFA_remember_state:
        if (machine->remembered_count == MAX_REMEMBERED_ROWS)
            return false;
        machine->remembered[machine->remembered_count++] = *row;
        return true;
    case DW_CFA_restore_state:
        if (!machine->remembered_count)
            return false;
        row->reg = machine->remembered[--machine->remembered_count].reg;
        row->offset = machine->remembered[machine->remembered_count].offset;
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        cursor_uleb(cursor);
        cursor_bytes(cursor, cursor_uleb(cursor));
        return true;
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        cursor_uleb(cursor);
        cursor_uleb(cursor);
        return true;
    case DW_CFA_restore_extended:
    case DW_CFA_undefined:
    case DW_CFA_same_value:
    case DW_CFA_GNU_args_size:
        cursor_uleb(cursor);
        return true;
    default:
        return false;
    }
}

static bool run_program(Machine *machine, Bytes program)
{
    Cursor cursor = cursor_at(program, 0);
    while (cursor.rest.size) {
        unsigned operation = cursor_unsigned(&cursor, 1);
        unsigned primary = operation & PRIMARY_OPERATION_MASK;
        if (primary == DW_CFA_advance_loc) {
            advance(machine, operation - primary);
        } else if (primary == DW_CFA_offset) {
            machine->row.saves_register |= operation - primary < REGISTER_COUNT;
            cursor_uleb(&cursor);
        } else if (!primary && !run_extended_operation(machine, &cursor, operation)) {
            return false;
        }
    }
    return !cursor.failed;
}

void cfi_read_rows(Cfi *cfi, uint64_t pc, GArray *rows)
{
    Record record;
    if (!find_record(cfi, pc, &record))
        return;
    unsigned earlier_rows = rows->len;
    Machine machine = {.record = &record, .row.extent = record.extent, .rows = rows};
    if (run_program(&machine, record.initial_program) && run_program(&machine, record.program)) {
        end_row(&machine, record.extent.end);
    } else {
        notices_damage(cfi->debug_file->notices, "call frame information is invalid");
        g_array_set_size(rows, earlier_rows);
    }
}

static void find_search_table(Cfi *cfi, const ElfFile *file)
{
    Section *section = elf_file_section(file, ".eh_frame_hdr");
    Cursor cursor = cursor_at(elf_file_read(file, section), 0);
    uint64_t version = cursor_unsigned(&cursor, 1);
    unsigned pointer_encoding = cursor_unsigned(&cursor, 1);
    unsigned count_encoding = cursor_unsigned(&cursor, 1);
    if (version != 1 || cursor_unsigned(&cursor, 1) != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return;
    read_encoded(&cursor, pointer_encoding);
    cfi->search_table = cursor_bytes(&cursor, read_encoded(&cursor, count_encoding) * 8);
    cfi->search_base = section->header.sh_addr;
}

Cfi *cfi_new(const ElfFile *file, const ElfFile *debug_file)
{
    Cfi *cfi = g_new0(Cfi, 1);
    cfi->debug_file = debug_file;
    Section *section = elf_file_section(file, ".eh_frame");
    if (section) {
        cfi->eh_frame = (FrameSection){elf_file_read(file, section), section->header.sh_addr,
                                       .is_eh_frame = true};
        find_search_table(cfi, file);
    }
    return cfi;
}

void cfi_free(Cfi *cfi)
{
    g_clear_pointer(&cfi->eh_frame.index, g_array_unref);
    g_clear_pointer(&cfi->debug_frame.index, g_array_unref);
    g_free(cfi);
}
