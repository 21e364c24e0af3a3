#include "debuginfo/pointers/statics.h"

#include "debuginfo/outline.h"
#include "debuginfo/pointers/pointer-names.h"
#include "debuginfo/unit-map.h"

static DieRef defined_at(Outline *outline, uint64_t address)
{
    const Definition *definition =
        extents_find(outline_definitions(outline, STORAGE_STATIC), address, NULL);
    return definition ? definition->die : (DieRef){0};
}

typedef struct {
    Reader *reader;
    uint64_t address;
    DieRef found;
} Search;

static bool try_place(DieRef place, void *context)
{
    Search *search = context;
    Outline *outline = outline_of(search->reader, place.unit);
    outline_expand(outline, place.offset);
    search->found = defined_at(outline, search->address);
    return search->found.unit;
}

static DieRef find_variable(const Routine *routine, const Symbol *symbol)
{
    Search search = {routine->reader, symbol->extent.start, {0}};
    if (try_place(routine->die, &search))
        return search.found;
    if (!symbol->source_file)
        return outline_find_declaration(outline_of(routine->reader, routine->die.unit),
                                        symbol->name);
    /* The optimiser may have passed another function's static in as a constant. */
    unit_map_find_data(routine->reader->unit_map, STORAGE_STATIC, search.address, try_place,
                       &search);
    return search.found;
}

static View *read_view(const Routine *routine, const Symbol *symbol)
{
    g_auto(Die) die = die_open(find_variable(routine, symbol));
    const char *name = die_name(&die);
    View view = {.layout = layout_of_entry(routine->reader, &die),
                 .name = pointer_name_is_users(name) ? name : NULL,
                 .flags = VIEW_OF_OBJECT};
    return g_memdup2(&view, sizeof view);
}

Views statics_view(const Routine *routine, uint64_t address)
{
    const Symbol *symbol = symbols_find(routine->reader->data, address, NULL);
    if (!symbol)
        return (Views){0};
    View *known = g_hash_table_lookup(routine->statics, symbol);
    if (!known) {
        known = read_view(routine, symbol);
        g_hash_table_insert(routine->statics, (void *)symbol, known);
    }
    Views views = {1, {*known}};
    views.rows[0].offset = (int64_t)(address - symbol->extent.start);
    return views;
}

uint64_t statics_in_slot(Reader *reader, uint64_t address)
{
    if (!reader->variable_slots)
        reader->variable_slots = symbols_read_variable_slots(reader->file);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(reader->variable_slots, GSIZE_TO_POINTER(address)));
}
