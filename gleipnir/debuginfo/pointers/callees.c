#include "debuginfo/pointers/callees.h"

#include "debuginfo/unit-map.h"

/* Compilers call these without declaring them. */
static const char *const never_returning[] = {
    "__stack_chk_fail", "_Unwind_Resume", "__cxa_throw", "__cxa_rethrow",
    "__assert_fail",    "abort",          "exit",        NULL,
};
static const char *const returning_first_argument[] = {
    "memset", "memcpy", "memmove", "strcpy", "strncpy", "__memset_chk", "__memcpy_chk", NULL,
};

static const Symbol *symbol_called(const Routine *routine, const Operation *call)
{
    const Symbol *symbol = call->source == OPERAND_CONSTANT
                               ? symbols_find(routine->reader->functions, call->constant, NULL)
                               : NULL;
    return symbol && symbol->extent.start == (uint64_t)call->constant ? symbol : NULL;
}

/* Optimised code declares what it calls, which spares reading the callee's unit. */
static DieRef find_entry(const Routine *routine, const Operation *call, const Symbol *symbol)
{
    const DieRef *declared =
        g_hash_table_lookup(routine->call_sites, GSIZE_TO_POINTER(call->address + call->length));
    if (declared)
        return *declared;
    if (!symbol || symbol->is_stub)
        return (DieRef){0};
    Unit *unit = unit_map_find_code(routine->reader->unit_map, symbol->extent.start, NULL);
    if (unit != routine->die.unit && g_hash_table_size(routine->call_sites))
        return (DieRef){0};
    return routine_find(routine->reader, symbol->extent.start, NULL);
}

Callee callee_of(const Routine *routine, const Operation *call)
{
    const Symbol *symbol = symbol_called(routine, call);
    const char *name = symbol ? symbol->name : "";
    Callee callee = {
        .never_returns = g_strv_contains(never_returning, name),
        .returns_first_argument = g_strv_contains(returning_first_argument, name),
    };
    g_auto(Die) die = die_open(find_entry(routine, call, symbol));
    if (die.tag == DW_TAG_subprogram) {
        callee.result = layout_of_entry(routine->reader, &die);
        callee.never_returns |= die_inherited(&die, DW_AT_noreturn).number != 0;
    }
    if (symbol && !symbol->is_stub) {
        bool may_return_pair = !callee.result || callee.result->size > WORD_SIZE ||
                               (!callee.result->size && callee.result->definition.unit);
        callee.spared =
            ~(1U << REGISTER_RESULT | (unsigned)may_return_pair << REGISTER_SECOND_RESULT);
    }
    return callee;
}

Layout *callee_parameter(const Routine *routine, const Operation *call, unsigned reg)
{
    /* A clone, such as f.isra.0, has other parameters than it declares. */
    const Symbol *symbol = symbol_called(routine, call);
    if (!symbol || strchr(symbol->name, '.'))
        return NULL;
    g_auto(Die) die = die_open(find_entry(routine, call, symbol));
    g_auto(Die) origin = die_open(die_value(&die, DW_AT_abstract_origin).target);
    /* A struct may be returned through a hidden first parameter. */
    Layout *result = layout_of_entry(routine->reader, &die);
    if ((result->definition.unit && !layout_is_scalar(result)) ||
        routine->die.unit->root.is_fortran)
        return NULL;
    unsigned used = 0;
    for (g_auto(Die) child = die_first_child(origin.handle ? &origin : &die);
         child.handle && used < ARGUMENT_REGISTER_COUNT; die_advance(&child)) {
        if (child.tag == DW_TAG_GNU_formal_parameter_pack)
            return NULL;
        if (child.tag != DW_TAG_formal_parameter)
            continue;
        Layout *type = layout_of_entry(routine->reader, &child);
        if (!layout_is_scalar(type) || type->size > WORD_SIZE)
            return NULL;
        if (type->kind != LAYOUT_FLOAT && amd64_argument_registers[used++] == reg)
            return type;
    }
    return NULL;
}
