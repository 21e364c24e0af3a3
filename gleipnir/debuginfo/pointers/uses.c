#include "debuginfo/pointers/uses.h"

#include "debuginfo/pointers/flow.h"

typedef struct {
    Extent extent; /* of the instruction */
    View view;
} Use;

static bool may_reach_heap(const Operation *operation)
{
    return operation->touch_size && operation->base != OPERAND_STATIC &&
           operation->base != REGISTER_STACK_POINTER;
}

static void note_use(void *context, const Machine *machine, unsigned index)
{
    const Operation *operation = routine_operation(machine->routine, index);
    if (!may_reach_heap(operation))
        return;
    Fact address = machine_address(machine, operation);
    Use use = {.extent = {operation->address, operation->address + 1}};
    if (views_choose(address.views.rows, address.views.count,
                     (Touch){operation->touch_size, operation->touches_float}, &use.view))
        g_array_append_val((GArray *)context, use);
}

static GArray *analyse(Reader *reader, DieRef function)
{
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(Use));
    const Routine *routine = routine_of(reader, function);
    if (routine)
        flow_run(routine, NO_OPERATION, note_use, uses);
    extents_sort(uses);
    g_hash_table_insert(reader->pointer_uses, die_key(function), uses);
    return uses;
}

/* Many a function is only seen to touch its frame and globals. */
static bool is_worth_analysis(const Reader *reader, uint64_t pc)
{
    Operation operation;
    return amd64_decode_operation(elf_file_loaded_at(reader->file, pc), pc, &operation) &&
           may_reach_heap(&operation);
}

void uses_prepare(Reader *reader, uint64_t pc)
{
    DieRef function = routine_find(reader, pc, NULL);
    if (function.unit && !g_hash_table_contains(reader->pointer_uses, die_key(function)))
        analyse(reader, function);
}

PointerUse uses_find(Reader *reader, uint64_t pc)
{
    DieRef function = routine_find(reader, pc, NULL);
    if (!function.unit)
        return (PointerUse){0};
    GArray *uses = g_hash_table_lookup(reader->pointer_uses, die_key(function));
    if (!uses) {
        if (!is_worth_analysis(reader, pc))
            return (PointerUse){0};
        uses = analyse(reader, function);
    }
    const Use *use = extents_find(uses, pc, NULL);
    uint32_t type = use ? layout_row(use->view.layout) : 0;
    if (!type)
        return (PointerUse){0};
    return (PointerUse){
        {type, tables_intern(reader->tables, use->view.name)}, use->view.offset, use->view.stride};
}
