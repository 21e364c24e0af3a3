#include "debuginfo/pointers/jump-tables.h"

#include "debuginfo/cfi.h"

enum {
    /* From reading a table to jumping, with whatever was scheduled in between. */
    MAX_DISPATCH_LENGTH = 12,
    MAX_TABLES = 256,
    RELATIVE_ENTRY_SIZE = 4,
};

static uint64_t table_address(const Operation *operation)
{
    if (operation->kind == OPERATION_ADDRESS)
        return operation->base == OPERAND_STATIC ? operation->displacement : 0;
    bool is_absolute = operation->base == OPERAND_NONE && operation->touch_size == WORD_SIZE &&
                       operation->scale == WORD_SIZE;
    return is_absolute ? operation->displacement : 0;
}

static unsigned find_table(const GArray *tables, uint64_t address)
{
    unsigned i = 0;
    while (i < tables->len && g_array_index(tables, JumpTable, i).address != address)
        i++;
    return i;
}

/* A case that cannot happen may be given the address after the last instruction. */
static unsigned read_entry(const Routine *routine, uint64_t table, unsigned size, Cursor *cursor,
                           bool *is_valid)
{
    uint64_t target = size == WORD_SIZE ? cursor_unsigned(cursor, WORD_SIZE)
                                        : table + cursor_signed(cursor, RELATIVE_ENTRY_SIZE);
    unsigned rank = routine_rank(routine, target);
    const Operation *before = rank ? routine_operation(routine, rank - 1) : NULL;
    unsigned index = routine_index(routine, target);
    *is_valid = !cursor->failed &&
                (index != NO_OPERATION || (before && before->address + before->length == target));
    return index;
}

static void read_targets(const Routine *routine, const GArray *tables, JumpTable *table,
                         unsigned size)
{
    Cursor cursor = cursor_at(elf_file_loaded_at(routine->reader->file, table->address), 0);
    for (uint64_t at = table->address;
         at == table->address || find_table(tables, at) == tables->len; at += size) {
        bool is_valid = false;
        unsigned index = read_entry(routine, table->address, size, &cursor, &is_valid);
        if (!is_valid)
            return;
        if (index != NO_OPERATION)
            g_array_append_val(table->targets, index);
    }
}

static unsigned entry_size(const Routine *routine, uint64_t address)
{
    for (unsigned size = WORD_SIZE; size >= RELATIVE_ENTRY_SIZE; size /= 2) {
        Cursor cursor = cursor_at(elf_file_loaded_at(routine->reader->file, address), 0);
        bool is_valid = false;
        read_entry(routine, address, size, &cursor, &is_valid);
        if (is_valid)
            return size;
    }
    return 0;
}

static void clear_table(void *table)
{
    g_array_unref(((JumpTable *)table)->targets);
}

GArray *jump_tables_read(const Routine *routine)
{
    GArray *tables = g_array_new(FALSE, FALSE, sizeof(JumpTable));
    g_array_set_clear_func(tables, clear_table);
    for (unsigned i = 0; i < routine->operations->len && tables->len < MAX_TABLES; i++) {
        const Operation *operation = routine_operation(routine, i);
        uint64_t address = table_address(operation);
        if (!address || !entry_size(routine, address))
            continue;
        unsigned found = find_table(tables, address);
        if (found == tables->len)
            g_array_append_vals(
                tables, &(JumpTable){address, 0, g_array_new(FALSE, FALSE, sizeof(unsigned))}, 1);
        g_array_index(tables, JumpTable, found).registers |= operation->written;
    }
    for (unsigned i = 0; i < tables->len; i++) {
        JumpTable *table = &g_array_index(tables, JumpTable, i);
        read_targets(routine, tables, table, entry_size(routine, table->address));
    }
    return tables;
}

static bool has_left_frame(const Routine *routine, uint64_t address)
{
    const CfaRow *row = extents_find(routine->cfa_rows, address, NULL);
    return row && row->reg == REGISTER_STACK_POINTER && row->offset == WORD_SIZE;
}

void jump_tables_of(const Routine *routine, const GArray *tables, unsigned jump, GArray *used)
{
    uint32_t bases = 0;
    for (unsigned back = 0; back <= MIN(jump, MAX_DISPATCH_LENGTH); back++) {
        const Operation *operation = routine_operation(routine, jump - back);
        if (back && operation->kind >= OPERATION_CALL)
            break;
        unsigned found = find_table(tables, table_address(operation));
        if (found < tables->len) {
            g_array_append_val(used, found);
            return;
        }
        if (operation->touch_size && operation->scale >= RELATIVE_ENTRY_SIZE)
            bases |= 1U << operation->base;
    }
    /* The table's address was loaded earlier, outside a loop. */
    for (unsigned i = 0; i < tables->len; i++)
        if (g_array_index(tables, JumpTable, i).registers & bases)
            g_array_append_val(used, i);
    if (used->len || (!bases && has_left_frame(routine, routine_operation(routine, jump)->address)))
        return;
    for (unsigned i = 0; i < tables->len; i++)
        g_array_append_val(used, i);
}
