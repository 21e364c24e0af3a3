#include "debuginfo/units.h"

#include <dwarf.h>

#include "debuginfo/amd64.h"
#include "debuginfo/debug-files.h"
#include "debuginfo/extents.h"
#include "debuginfo/libdwarf-session.h"

const char *dwarf_section_name(SectionId id, bool is_split)
{
#define NAMES(name)                                                                                \
    {                                                                                              \
        ".debug_" name, ".debug_" name ".dwo"                                                      \
    }
    static const char *const names[SECTION_COUNT][2] = {
        [SECTION_INFO] = NAMES("info"),
        [SECTION_TYPES] = NAMES("types"),
        [SECTION_ABBREV] = NAMES("abbrev"),
        [SECTION_STR] = NAMES("str"),
        [SECTION_STR_OFFSETS] = NAMES("str_offsets"),
        [SECTION_LINE] = NAMES("line"),
        [SECTION_LINE_STR] = NAMES("line_str"),
        [SECTION_ADDR] = NAMES("addr"),
        [SECTION_ARANGES] = NAMES("aranges"),
        [SECTION_RANGES] = NAMES("ranges"),
        [SECTION_RNGLISTS] = NAMES("rnglists"),
        [SECTION_LOC] = NAMES("loc"),
        [SECTION_LOCLISTS] = NAMES("loclists"),
    };
#undef NAMES
    return names[id][is_split];
}

Bytes dwarf_file_read(const DwarfFile *file, SectionId id)
{
    return elf_file_read(file->elf, file->sections[id]);
}

static bool read_header(Unit *unit, Cursor header)
{
    unsigned type = unit->section == SECTION_TYPES ? DW_UT_type : DW_UT_compile;
    uint64_t address_size = 0;
    unit->version = cursor_unsigned(&header, 2);
    if (unit->version >= 5) {
        type = cursor_unsigned(&header, 1);
        address_size = cursor_unsigned(&header, 1);
        unit->abbrev_offset = cursor_unsigned(&header, unit->offset_size);
    } else {
        unit->abbrev_offset = cursor_unsigned(&header, unit->offset_size);
        address_size = cursor_unsigned(&header, 1);
    }
    if (type != DW_UT_compile && type != DW_UT_partial)
        unit->id = cursor_unsigned(&header, 8);
    if (type == DW_UT_type || type == DW_UT_split_type)
        unit->type_offset = cursor_unsigned(&header, unit->offset_size);
    unit->root_offset = unit->bytes.size - header.rest.size;
    return !header.failed && unit->version >= 2 && unit->version <= 5 && address_size == WORD_SIZE;
}

static GArray *find_units(DwarfFile *file, SectionId section)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(Unit));
    Bytes bytes = dwarf_file_read(file, section);
    for (Cursor cursor = cursor_at(bytes, 0); cursor.rest.size;) {
        Unit unit = {.file = file, .section = section};
        unit.extent.start = bytes.size - cursor.rest.size;
        Cursor header = cursor_record(&cursor, &unit.offset_size);
        unit.extent.end = bytes.size - cursor.rest.size;
        unit.bytes = bytes_slice(bytes, unit.extent.start, unit.extent.end - unit.extent.start);
        if (read_header(&unit, header))
            g_array_append_val(units, unit);
        else
            notices_damage(file->notices, "a unit's header is invalid");
    }
    for (unsigned i = 0; i < units->len; i++) {
        Unit *unit = &g_array_index(units, Unit, i);
        unit->skeleton = unit;
    }
    return units;
}

static DwarfFile *new_file(const ElfFile *elf, bool is_split)
{
    DwarfFile *file = g_new0(DwarfFile, 1);
    file->elf = elf;
    file->notices = elf->notices;
    file->is_split = is_split;
    for (SectionId id = 0; id < SECTION_COUNT; id++)
        file->sections[id] = elf_file_section(elf, dwarf_section_name(id, is_split));
    file->units = find_units(file, SECTION_INFO);
    file->type_units = find_units(file, SECTION_TYPES);
    file->companions = g_ptr_array_new_with_free_func((GDestroyNotify)dwarf_file_free);
    return file;
}

DwarfFile *dwarf_file_new(const ElfFile *elf)
{
    return new_file(elf, false);
}

static void free_units(GArray *units)
{
    for (unsigned i = 0; i < units->len; i++)
        session_close(&g_array_index(units, Unit, i));
    g_array_unref(units);
}

void dwarf_file_free(DwarfFile *file)
{
    g_ptr_array_unref(file->companions);
    g_clear_pointer(&file->signatures, g_hash_table_unref);
    free_units(file->units);
    free_units(file->type_units);
    elf_file_close(file->owned_elf);
    g_free(file);
}

DwarfFile *dwarf_file_add_companion(DwarfFile *file, ElfFile *elf, bool is_split)
{
    if (!elf)
        return NULL;
    DwarfFile *companion = new_file(elf, is_split);
    companion->owned_elf = elf;
    companion->sought_supplement = true;
    g_ptr_array_add(file->companions, companion);
    return companion;
}

DwarfFile *dwarf_file_supplement(DwarfFile *file)
{
    if (!file->sought_supplement) {
        file->sought_supplement = true;
        file->supplement =
            dwarf_file_add_companion(file, debug_files_open_supplement(file->elf), false);
    }
    return file->supplement;
}

Unit *dwarf_file_unit_at(const DwarfFile *file, uint64_t offset)
{
    Unit *unit = extents_find(file->units, offset, NULL);
    if (!unit)
        notices_damage(file->notices, "a reference points outside every unit");
    return unit;
}

static void add_signatures(GHashTable *signatures, GArray *units)
{
    for (unsigned i = 0; i < units->len; i++) {
        Unit *unit = &g_array_index(units, Unit, i);
        if (unit->type_offset)
            g_hash_table_insert(signatures, &unit->id, unit);
    }
}

Unit *dwarf_file_type_unit(DwarfFile *file, uint64_t signature)
{
    if (!file->signatures) {
        file->signatures = g_hash_table_new(g_int64_hash, g_int64_equal);
        add_signatures(file->signatures, file->units);
        add_signatures(file->signatures, file->type_units);
    }
    Unit *unit = g_hash_table_lookup(file->signatures, &signature);
    if (!unit)
        notices_damage(file->notices, "a type unit is missing");
    return unit;
}

uint64_t unit_indexed_address(const Unit *unit, uint64_t index)
{
    const Unit *skeleton = unit->skeleton;
    Cursor cursor = cursor_at(dwarf_file_read(skeleton->file, SECTION_ADDR),
                              skeleton->root.addr_base + index * WORD_SIZE);
    uint64_t address = cursor_unsigned(&cursor, WORD_SIZE);
    if (cursor.failed)
        notices_damage(unit->file->notices, "an address index is out of range");
    return address;
}
