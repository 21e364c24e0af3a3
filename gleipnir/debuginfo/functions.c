#include "debuginfo/functions.h"

#include "debuginfo/lists.h"
#include "debuginfo/locals.h"
#include "debuginfo/outline.h"
#include "debuginfo/symbol-names.h"
#include "debuginfo/unit-map.h"

void functions_init(Functions *functions)
{
    functions->known = g_hash_table_new(NULL, NULL);
}

void functions_deinit(Functions *functions)
{
    g_clear_pointer(&functions->known, g_hash_table_unref);
    g_clear_pointer(&functions->symbols, symbols_free);
}

static uint32_t find_known(const Functions *functions, uint64_t entry)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(functions->known, GSIZE_TO_POINTER(entry)));
}

static uint32_t add_function(Functions *functions, uint64_t entry, Function row, const char *name)
{
    row.name = tables_intern(functions->tables, name);
    row.object = functions->object;
    uint32_t id = tables_add_functions(functions->tables, &row);
    g_hash_table_insert(functions->known, GSIZE_TO_POINTER(entry), GUINT_TO_POINTER(id));
    return id;
}

static uint32_t function_of_symbol(Functions *functions, const Symbol *symbol)
{
    symbol = symbols_hot_part(functions->symbols, symbol);
    uint32_t known = find_known(functions, symbol->extent.start);
    if (known)
        return known;
    g_autofree char *name =
        symbol_name_of_function(symbols_best_alias(functions->symbols, symbol, NULL)->name);
    g_autofree char *full_name = g_strconcat(name, symbol->is_stub ? "@plt" : "", NULL);
    return add_function(functions, symbol->extent.start, (Function){0}, full_name);
}

static char *name_of_entry(const Functions *functions, const Die *die, uint64_t entry)
{
    Value name = die_inherited(die, DW_AT_name);
    const Symbol *symbol = symbols_find(functions->symbols, entry, NULL);
    const char *symbol_name =
        symbol ? symbols_best_alias(functions->symbols, symbol, name.string)->name
               : die_linkage_name(die);
    /* Outside modules, Fortran's symbols are solve_ and MAIN__. */
    bool is_fortran = name.string && name.unit->root.is_fortran;
    if (!symbol_name || (is_fortran && !symbol_name_is_in_fortran_module(symbol_name)))
        return g_strdup(name.string);
    return symbol_name_of_function(symbol_name);
}

static uint32_t function_of_entry(Functions *functions, Reader *reader, DieRef ref)
{
    g_auto(Die) die = die_open(ref);
    g_autoptr(GArray) ranges = lists_read_ranges(&die);
    if (!ranges->len)
        return 0;
    uint64_t entry = g_array_index(ranges, ListEntry, 0).extent.start;
    uint32_t known = find_known(functions, entry);
    if (known)
        return known;
    g_autofree char *name = name_of_entry(functions, &die, entry);
    if (!name)
        return 0;
    Function row = {0};
    locals_read(reader, &die, &row);
    return add_function(functions, entry, row, name);
}

bool functions_need_dwarf(const Functions *functions, uint64_t pc)
{
    const Symbol *symbol = symbols_find(functions->symbols, pc, NULL);
    return symbol ? !symbol->is_stub : !functions->symbols->is_complete;
}

uint32_t functions_find(Functions *functions, Reader *reader, uint64_t pc, Extent *extent)
{
    const Symbol *symbol = symbols_find(functions->symbols, pc, extent);
    Unit *unit = reader ? unit_map_find_code(reader->unit_map, pc, extent) : NULL;
    DieRef ref = unit ? outline_find_function(outline_of(reader, unit), pc, extent) : (DieRef){0};
    uint32_t function = ref.unit ? function_of_entry(functions, reader, ref) : 0;
    return function || !symbol ? function : function_of_symbol(functions, symbol);
}
