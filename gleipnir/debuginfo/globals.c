#include "debuginfo/globals.h"

#include "debuginfo/lines.h"
#include "debuginfo/outline.h"
#include "debuginfo/symbol-names.h"
#include "debuginfo/types.h"
#include "debuginfo/unit-map.h"

enum {
    /* About 10 ms of reading, once. */
    MAX_BYTES_SEARCHED_FOR_DECLARATIONS = 1 << 20
};

typedef struct {
    Extent extent;
    uint32_t variable;
} Answer;

typedef struct {
    Globals *globals;
    Reader *reader;
    const Symbol *symbol; /* NULL if the symbol table lacks it */
    uint64_t address;
} Search;

void globals_init(Globals *globals)
{
    globals->known = g_array_new(FALSE, FALSE, sizeof(Answer));
}

void globals_deinit(Globals *globals)
{
    g_clear_pointer(&globals->known, g_array_unref);
    g_clear_pointer(&globals->symbols, symbols_free);
}

static bool is_free(const Globals *globals, Extent extent)
{
    Extent gap = EXTENT_ALL;
    return !extent_is_empty(extent) && !extents_find(globals->known, extent.start, &gap) &&
           extent_contains(gap, extent);
}

/* Without a name, the extent is remembered as having no variable. */
static void add_answer(Globals *globals, Extent extent, const char *name, uint32_t type,
                       SourceLine declaration)
{
    if (!is_free(globals, extent))
        return;
    Answer answer = {.extent = extent};
    if (name) {
        Variable variable = {.name = tables_intern(globals->tables, name),
                             .type = type,
                             .storage = globals->storage,
                             .file = declaration.file,
                             .line = declaration.line,
                             .object = globals->object,
                             .address = extent.start + globals->bias,
                             .size = extent.end - extent.start};
        answer.variable = tables_add_variables(globals->tables, &variable);
    }
    g_array_insert_val(globals->known, extents_rank(globals->known, extent.start), answer);
}

static char *name_from_symbol(const Globals *globals, const Symbol *symbol, const char *source_name)
{
    return symbol_name_of_variable(symbols_best_alias(globals->symbols, symbol, source_name)->name);
}

static bool has_plain_name(const char *symbol, const char *name)
{
    g_autofree char *qualified = symbol_name_of_variable(symbol);
    if (!qualified || !g_str_has_suffix(qualified, name))
        return false;
    size_t scope_length = strlen(qualified) - strlen(name);
    return !scope_length || qualified[scope_length - 1] == ':';
}

/* A local that holds a copy of a global, or a discarded variable, may claim the same address. */
static bool describes_symbol(const Search *search, const Die *die)
{
    const char *linkage_name = die_linkage_name(die);
    const char *name = die_name(die);
    for (const Symbol *alias = search->symbol; alias;
         alias = symbols_next_alias(search->globals->symbols, alias))
        if ((linkage_name && symbol_name_is(alias->name, linkage_name)) ||
            (name && has_plain_name(alias->name, name)))
            return true;
    return false;
}

static void add_described_symbol(const Search *search, const Die *die, bool is_in_function)
{
    Extent extent = search->symbol->extent;
    const char *source_name = die_name(die);
    g_autofree char *name = is_in_function
                                ? g_strdup(source_name)
                                : name_from_symbol(search->globals, search->symbol, source_name);
    uint32_t type = types_of_variable(search->reader, die);
    if (types_size(search->reader, type) > extent.end - extent.start)
        type = 0;
    add_answer(search->globals, extent, name, type, lines_of_declaration(search->reader, die));
}

/* A variable that has no symbol of its own, and must lie within bounds. */
static void add_by_type(const Search *search, const Definition *definition, Extent bounds)
{
    g_auto(Die) die = die_open(definition->die);
    uint32_t type = types_of_variable(search->reader, &die);
    Extent extent =
        extent_shift((Extent){0, types_size(search->reader, type)}, definition->extent.start);
    const char *linkage_name = definition->is_in_common_block ? NULL : die_linkage_name(&die);
    g_autofree char *name =
        linkage_name ? symbol_name_of_variable(linkage_name) : g_strdup(die_name(&die));
    if (name && extent_contains(bounds, extent))
        add_answer(search->globals, extent, name, type, lines_of_declaration(search->reader, &die));
}

/* Procedures may divide a common block differently. The first division found is kept, and what it
 * leaves over has no name. */
static void close_common_block(Globals *globals, Extent block)
{
    for (uint64_t address = block.start; address < block.end;) {
        Extent part = block;
        if (!extents_find(globals->known, address, &part))
            add_answer(globals, part, NULL, 0, (SourceLine){0});
        address = part.end;
    }
}

static bool try_definitions(const Search *search, const Outline *outline)
{
    GArray *definitions = outline_definitions(outline, search->globals->storage);
    Extent extent = search->symbol->extent;
    bool is_common_block = false;
    for (unsigned i = extents_before(definitions, extent.start); i < definitions->len; i++) {
        Definition definition = g_array_index(definitions, Definition, i);
        if (definition.extent.start >= extent.end)
            break;
        if (definition.is_in_common_block) {
            is_common_block = true;
            add_by_type(search, &definition, extent);
            continue;
        }
        g_auto(Die) die = die_open(definition.die);
        if (definition.extent.start == extent.start && describes_symbol(search, &die)) {
            add_described_symbol(search, &die, definition.is_in_function);
            return true;
        }
    }
    if (is_common_block)
        close_common_block(search->globals, extent);
    return is_common_block;
}

static bool try_place(DieRef place, void *context)
{
    const Search *search = context;
    Outline *outline = outline_of(search->reader, place.unit);
    if (try_definitions(search, outline))
        return true;
    outline_expand(outline, place.offset);
    return try_definitions(search, outline);
}

static bool try_declarations(const Search *search, Outline *outline)
{
    Extent extent = search->symbol->extent;
    for (const Symbol *alias = search->symbol; alias;
         alias = symbols_next_alias(search->globals->symbols, alias)) {
        if (alias->source_file)
            continue;
        g_auto(Die) die = die_open(outline_find_declaration(outline, alias->name));
        if (die.handle && types_size(search->reader, types_of_variable(search->reader, &die)) ==
                              extent.end - extent.start) {
            add_described_symbol(search, &die, false);
            return true;
        }
    }
    return false;
}

/* A program only declares its copy of a library's variable, which the library may touch first. */
static bool try_first_units(const Search *search)
{
    GArray *units = search->reader->dwarf->units;
    uint64_t searched = 0;
    for (unsigned i = 0; i < units->len && searched < MAX_BYTES_SEARCHED_FOR_DECLARATIONS; i++) {
        Unit *unit = unit_contents(&g_array_index(units, Unit, i));
        searched += unit->bytes.size;
        if (try_declarations(search, outline_of(search->reader, unit)))
            return true;
    }
    return false;
}

static Unit *unit_of_code(Reader *reader, uint64_t pc)
{
    return extent_holds(reader->code, pc) ? unit_map_find_code(reader->unit_map, pc, NULL) : NULL;
}

static bool describe_symbol(Search *search, uint64_t pc)
{
    Reader *reader = search->reader;
    Unit *unit = unit_of_code(reader, pc);
    if (unit) {
        Outline *outline = outline_of(reader, unit);
        if (try_definitions(search, outline))
            return true;
        DieRef function = outline_find_function(outline, pc, NULL);
        if ((function.unit && try_place(function, search)) || try_declarations(search, outline))
            return true;
    }
    return unit_map_find_data(reader->unit_map, search->globals->storage,
                              search->symbol->extent.start, try_place, search) ||
           (search->symbol->is_global && !extent_holds(reader->code, pc) &&
            try_first_units(search));
}

/* Only the unit of the code is searched. */
static void describe_unlisted(const Search *search, uint64_t pc, Extent gap)
{
    Unit *unit = unit_of_code(search->reader, pc);
    if (!unit)
        return;
    Outline *outline = outline_of(search->reader, unit);
    outline_expand(outline, 0);
    GArray *definitions = outline_definitions(outline, search->globals->storage);
    unsigned rank = extents_rank(definitions, search->address);
    if (!rank)
        return;
    uint64_t start = g_array_index(definitions, Definition, rank - 1).extent.start;
    bool is_discarded = !start && search->globals->storage == STORAGE_STATIC;
    if (!is_discarded)
        add_by_type(search, extents_find(definitions, start, NULL), gap);
}

bool globals_need_dwarf(const Globals *globals, uint64_t address)
{
    return !extents_find(globals->known, address, NULL) &&
           (!globals->symbols->is_complete || symbols_find(globals->symbols, address, NULL));
}

uint32_t globals_find(Globals *globals, Reader *reader, uint64_t address, uint64_t pc,
                      Extent *extent)
{
    Extent around = EXTENT_ALL;
    Search search = {globals, reader, symbols_find(globals->symbols, address, &around), address};
    if (globals_need_dwarf(globals, address)) {
        if (search.symbol) {
            g_autofree char *name = name_from_symbol(globals, search.symbol, NULL);
            if (!name || !reader || !describe_symbol(&search, pc))
                add_answer(globals, search.symbol->extent, name, 0, (SourceLine){0});
        } else if (reader) {
            describe_unlisted(&search, pc, around);
            /* Another unit may know the next byte. */
            if (!extents_find(globals->known, address, NULL))
                around = (Extent){address, address + 1};
        }
    }
    const Answer *answer = extents_find(globals->known, address, &around);
    *extent = extent_intersect(*extent, around);
    return answer ? answer->variable : 0;
}
