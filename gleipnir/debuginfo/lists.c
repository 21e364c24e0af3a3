#include "debuginfo/lists.h"

#include "debuginfo/amd64.h"
#include "debuginfo/extents.h"

typedef struct {
    const Unit *unit;
    Cursor cursor;
    bool has_expressions;
    uint64_t base;
    GArray *entries;
} Reader;

static uint64_t read_address(Reader *reader)
{
    return cursor_unsigned(&reader->cursor, WORD_SIZE);
}

static uint64_t read_indexed_address(Reader *reader)
{
    return unit_indexed_address(reader->unit, cursor_uleb(&reader->cursor));
}

static void add_entry(Reader *reader, Extent extent)
{
    ListEntry entry = {.extent = extent};
    Cursor *cursor = &reader->cursor;
    if (reader->has_expressions)
        entry.expression = cursor_bytes(
            cursor, reader->unit->version < 5 ? cursor_unsigned(cursor, 2) : cursor_uleb(cursor));
    if (!cursor->failed && !extent_is_empty(extent))
        g_array_append_val(reader->entries, entry);
}

static void add_relative_entry(Reader *reader, Extent offsets)
{
    /* Linkers mark discarded code with a base just below 2^64, which must not wrap into range. */
    bool discarded = reader->base > INT64_MAX;
    add_entry(reader, discarded ? (Extent){0} : extent_shift(offsets, reader->base));
}

static void read_pairs(Reader *reader)
{
    for (;;) {
        uint64_t start = read_address(reader);
        uint64_t end = read_address(reader);
        if (!start && !end)
            return;
        if (start == UINT64_MAX)
            reader->base = end;
        else
            add_relative_entry(reader, (Extent){start, end});
    }
}

/* Range lists use the same codes, but have no default entry, so their later codes are one less. */
static uint64_t read_code(Reader *reader)
{
    uint64_t code = cursor_unsigned(&reader->cursor, 1);
    return !reader->has_expressions && code >= DW_LLE_default_location ? code + 1 : code;
}

static void read_coded_entries(Reader *reader)
{
    Cursor *cursor = &reader->cursor;
    for (uint64_t code = read_code(reader); code != DW_LLE_end_of_list; code = read_code(reader)) {
        uint64_t start = 0;
        switch (code) {
        case DW_LLE_base_addressx:
            reader->base = read_indexed_address(reader);
            break;
        case DW_LLE_base_address:
            reader->base = read_address(reader);
            break;
        case DW_LLE_startx_endx:
            start = read_indexed_address(reader);
            add_entry(reader, (Extent){start, read_indexed_address(reader)});
            break;
        case DW_LLE_startx_length:
            start = read_indexed_address(reader);
            add_entry(reader, (Extent){start, start + (reader->unit->version < 5
                                                           ? cursor_unsigned(cursor, 4)
                                                           : cursor_uleb(cursor))});
            break;
        case DW_LLE_offset_pair:
            start = cursor_uleb(cursor);
            add_relative_entry(reader, (Extent){start, cursor_uleb(cursor)});
            break;
        case DW_LLE_default_location:
            add_entry(reader, (Extent){0});
            break;
        case DW_LLE_start_end:
            start = read_address(reader);
            add_entry(reader, (Extent){start, read_address(reader)});
            break;
        case DW_LLE_start_length:
            start = read_address(reader);
            add_entry(reader, (Extent){start, start + cursor_uleb(cursor)});
            break;
        default:
            *cursor = (Cursor){.failed = true};
        }
    }
}

static Cursor find_list(Value value, bool is_location)
{
    const Unit *unit = value.unit;
    if (unit->version < 5 && is_location)
        return cursor_at(dwarf_file_read(unit->file, SECTION_LOC), value.number);
    if (unit->version < 5) {
        uint64_t base = unit->file->is_split ? unit->skeleton->root.ranges_base : 0;
        return cursor_at(dwarf_file_read(unit->skeleton->file, SECTION_RANGES),
                         base + value.number);
    }
    Bytes section = dwarf_file_read(unit->file, is_location ? SECTION_LOCLISTS : SECTION_RNGLISTS);
    if (value.kind != VALUE_LIST_INDEX)
        return cursor_at(section, value.number);
    uint64_t base = is_location ? unit->root.loclists_base : unit->root.rnglists_base;
    Cursor table = cursor_at(section, base + value.number * unit->offset_size);
    uint64_t offset = cursor_unsigned(&table, unit->offset_size);
    return table.failed ? table : cursor_at(section, base + offset);
}

static void read_list(Value value, bool is_location, GArray *entries)
{
    const Unit *unit = value.unit;
    bool is_list = value.kind == VALUE_SECTION_OFFSET || value.kind == VALUE_LIST_INDEX ||
                   (value.kind == VALUE_CONSTANT && unit->version < 4);
    if (!is_list)
        return;
    Reader reader = {unit, find_list(value, is_location), is_location, unit->root.base_address,
                     entries};
    if (unit->version >= 5 || (is_location && unit->file->is_split))
        read_coded_entries(&reader);
    else
        read_pairs(&reader);
    if (reader.cursor.failed) {
        notices_damage(unit->file->notices, "a range or location list is invalid");
        g_array_set_size(entries, 0);
    }
}

GArray *lists_read_ranges(const Die *die)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(ListEntry));
    Value high = die_value(die, DW_AT_high_pc);
    if (high.kind == VALUE_NONE) {
        read_list(die_value(die, DW_AT_ranges), false, entries);
        return entries;
    }
    uint64_t low = die_value(die, DW_AT_low_pc).number;
    ListEntry entry = {.extent = {low, high.number + (high.kind == VALUE_ADDRESS ? 0 : low)}};
    if (!extent_is_empty(entry.extent))
        g_array_append_val(entries, entry);
    return entries;
}

GArray *lists_read_locations(Value location)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(ListEntry));
    ListEntry single = {EXTENT_ALL, location.expression};
    if (location.kind == VALUE_EXPRESSION)
        g_array_append_val(entries, single);
    else
        read_list(location, true, entries);
    return entries;
}
