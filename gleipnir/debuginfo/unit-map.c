#include "debuginfo/unit-map.h"

#include "debuginfo/amd64.h"
#include "debuginfo/libdwarf-session.h"
#include "debuginfo/lists.h"

enum {
    FIRST_BATCH = 16
};

typedef struct {
    Extent extent;
    Unit *unit;
} CodeRow;

/* No index says which unit defines a variable, and parsing them all is slow. But a definition holds
 * its address behind two known bytes, which memchr() finds quickly. A match is only a candidate. */
typedef struct {
    uint8_t expression_size;
    uint8_t operation;
    unsigned units_searched;
    GHashTable *matches; /* address to a GArray of DieRef */
} DataSearch;

struct UnitMap {
    const Reader *reader;
    GArray *units;
    GArray *code;        /* CodeRow */
    GHashTable *listed;  /* the units in .debug_aranges */
    unsigned units_seen; /* by the search for the ranges of the others */
    DataSearch statics;
    DataSearch thread_locals;
};

static void add_code(UnitMap *map, Unit *unit, Extent extent)
{
    if (reader_is_live_code(map->reader, extent))
        g_array_append_vals(map->code, &(CodeRow){extent, unit}, 1);
}

static void read_aranges(UnitMap *map)
{
    const DwarfFile *file = map->reader->dwarf;
    for (Cursor sets = cursor_at(dwarf_file_read(file, SECTION_ARANGES), 0); sets.rest.size;) {
        unsigned offset_size = 0;
        Cursor set = cursor_record(&sets, &offset_size);
        uint64_t version = cursor_unsigned(&set, 2);
        Unit *unit = dwarf_file_unit_at(file, cursor_unsigned(&set, offset_size));
        if (!unit || version != 2 || cursor_unsigned(&set, 1) != WORD_SIZE)
            continue;
        g_hash_table_add(map->listed, unit);
        cursor_bytes(&set, set.rest.size % (2UL * WORD_SIZE));
        while (set.rest.size) {
            uint64_t start = cursor_unsigned(&set, WORD_SIZE);
            add_code(map, unit, (Extent){start, start + cursor_unsigned(&set, WORD_SIZE)});
        }
    }
    extents_sort(map->code);
}

static DataSearch data_search_new(uint8_t expression_size, uint8_t operation)
{
    return (DataSearch){expression_size, operation, 0,
                        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
}

UnitMap *unit_map_new(const Reader *reader)
{
    UnitMap *map = g_new0(UnitMap, 1);
    map->reader = reader;
    map->units = reader->dwarf->units;
    map->code = g_array_new(FALSE, FALSE, sizeof(CodeRow));
    map->listed = g_hash_table_new(NULL, NULL);
    map->statics = data_search_new(1 + WORD_SIZE, DW_OP_addr);
    map->thread_locals = data_search_new(1 + WORD_SIZE + 1, DW_OP_const8u);
    read_aranges(map);
    return map;
}

void unit_map_free(UnitMap *map)
{
    g_array_unref(map->code);
    g_hash_table_unref(map->listed);
    g_hash_table_unref(map->statics.matches);
    g_hash_table_unref(map->thread_locals.matches);
    g_free(map);
}

/* Reads the unit's first entry, and gives its ranges, without keeping a session for it. */
static GArray *glance_at(Unit *unit)
{
    bool was_open = unit->session;
    Die root = die_root(unit);
    GArray *ranges = lists_read_ranges(&root);
    die_clear(&root);
    if (!was_open)
        session_close(unit);
    return ranges;
}

/* Batches double in size, which keeps the cost of sorting low. */
static void see_more_units(UnitMap *map)
{
    unsigned end = MIN(map->units->len, 2 * map->units_seen + FIRST_BATCH);
    unsigned known = map->code->len;
    for (; map->units_seen < end; map->units_seen++) {
        Unit *unit = &g_array_index(map->units, Unit, map->units_seen);
        if (unit->type_offset || g_hash_table_contains(map->listed, unit))
            continue;
        g_autoptr(GArray) ranges = glance_at(unit);
        for (unsigned i = 0; i < ranges->len; i++)
            add_code(map, unit, g_array_index(ranges, ListEntry, i).extent);
    }
    if (map->code->len > known)
        extents_sort(map->code);
}

Unit *unit_map_find_code(UnitMap *map, uint64_t pc, Extent *around)
{
    const CodeRow *row = extents_find(map->code, pc, NULL);
    while (!row && map->units_seen < map->units->len) {
        see_more_units(map);
        row = extents_find(map->code, pc, NULL);
    }
    if (around)
        extents_find(map->code, pc, around);
    return row ? unit_contents(row->unit) : NULL;
}

static void search_unit(DataSearch *search, Unit *unit)
{
    const uint8_t *start = unit->bytes.data;
    if (unit->bytes.size <= 2 + WORD_SIZE)
        return;
    const uint8_t *end = start + unit->bytes.size - (2 + WORD_SIZE);
    for (const uint8_t *match = memchr(start, search->expression_size, end - start); match;
         match = memchr(match + 1, search->expression_size, end - match - 1)) {
        uint64_t address = 0;
        memcpy(&address, match + 2, WORD_SIZE);
        if (match[1] != search->operation || address >> 40)
            continue;
        GArray *places = g_hash_table_lookup(search->matches, GSIZE_TO_POINTER(address));
        if (!places) {
            places = g_array_new(FALSE, FALSE, sizeof(DieRef));
            g_hash_table_insert(search->matches, GSIZE_TO_POINTER(address), places);
        }
        g_array_append_vals(places, &(DieRef){unit, match - start}, 1);
    }
}

static bool find_in_entries(UnitMap *map, DataSearch *search, uint64_t address,
                            DefinitionVisitor *visit, void *context)
{
    for (unsigned visited = 0;;) {
        GArray *places = g_hash_table_lookup(search->matches, GSIZE_TO_POINTER(address));
        for (; places && visited < places->len; visited++)
            if (visit(g_array_index(places, DieRef, visited), context))
                return true;
        if (search->units_searched == map->units->len)
            return false;
        search_unit(search, &g_array_index(map->units, Unit, search->units_searched++));
    }
}

/* Units' parts of .debug_addr are in the order of the units. */
static Unit *owner_of_table_entry(UnitMap *map, uint64_t offset)
{
    Unit *owner = NULL;
    for (unsigned i = 0; i < map->units->len; i++) {
        Unit *unit = &g_array_index(map->units, Unit, i);
        if (!unit->root.is_read)
            g_array_unref(glance_at(unit));
        if (unit->root.addr_base > offset)
            break;
        if (unit->root.has_addr_base)
            owner = unit;
    }
    return owner;
}

static bool find_in_address_table(UnitMap *map, uint64_t address, DefinitionVisitor *visit,
                                  void *context)
{
    Bytes table = dwarf_file_read(map->reader->dwarf, SECTION_ADDR);
    for (uint64_t offset = 0; offset + WORD_SIZE <= table.size; offset += WORD_SIZE) {
        if (memcmp(table.data + offset, &address, WORD_SIZE) != 0)
            continue;
        Unit *unit = owner_of_table_entry(map, offset);
        if (unit && visit((DieRef){unit_contents(unit), 0}, context))
            return true;
    }
    return false;
}

bool unit_map_find_data(UnitMap *map, Storage storage, uint64_t address, DefinitionVisitor *visit,
                        void *context)
{
    if (storage == STORAGE_THREAD)
        return find_in_entries(map, &map->thread_locals, address, visit, context) ||
               find_in_address_table(map, map->reader->tls_template.start + address, visit,
                                     context) ||
               find_in_address_table(map, address, visit, context);
    return find_in_address_table(map, address, visit, context) ||
           find_in_entries(map, &map->statics, address, visit, context);
}
