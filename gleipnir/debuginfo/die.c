#include "debuginfo/die.h"

#include "debuginfo/debug-files.h"
#include "debuginfo/libdwarf-session.h"

enum {
    /* An inlined copy, its abstract origin, that of link-time optimisation, a declaration... */
    MAX_ORIGINS = 8,
    /* Where the offset table of a split unit's lists begins, not counting the length field. */
    LIST_HEADER_SIZE = 8,
};

static Die adopt(Unit *unit, Dwarf_Die handle)
{
    Die die = {.ref.unit = unit, .handle = handle};
    Dwarf_Half tag = 0;
    Dwarf_Off offset = 0;
    session_check(unit, dwarf_tag(handle, &tag, session_error(unit)));
    session_check(unit, dwarf_dieoffset(handle, &offset, session_error(unit)));
    die.tag = tag;
    die.attributes = session_attributes(unit, dwarf_die_abbrev_code(handle));
    die.ref.offset = offset;
    return die;
}

static Die open_entry(Unit *unit, uint64_t offset)
{
    if (offset < unit->root_offset || offset >= unit->bytes.size) {
        notices_damage(unit->file->notices, "a reference points outside its unit");
        return (Die){0};
    }
    Dwarf_Debug debug = session_of(unit);
    Dwarf_Die handle = NULL;
    if (!debug || !session_check(unit, dwarf_offdie_b(debug, offset, unit->section == SECTION_INFO,
                                                      &handle, session_error(unit))))
        return (Die){0};
    return adopt(unit, handle);
}

static bool is_fortran(uint64_t language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static void read_root(Unit *unit)
{
    UnitRoot *root = &unit->root;
    root->is_read = true;
    g_auto(Die) die = open_entry(unit, unit->root_offset);
    uint64_t language = die_constant(&die, DW_AT_language, 0);
    root->is_fortran = is_fortran(language);
    root->is_cxx = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
                   language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
    if (unit->file->is_split) {
        root->base_address = unit->skeleton->root.base_address;
        root->rnglists_base = LIST_HEADER_SIZE + (unit->offset_size == 8 ? 12 : 4);
        root->loclists_base = root->rnglists_base;
        return;
    }
    Value addr_base = die_value(&die, unit->version < 5 ? DW_AT_GNU_addr_base : DW_AT_addr_base);
    root->has_addr_base = addr_base.kind != VALUE_NONE;
    root->addr_base = addr_base.number;
    root->ranges_base = die_value(&die, DW_AT_GNU_ranges_base).number;
    root->rnglists_base = die_value(&die, DW_AT_rnglists_base).number;
    root->loclists_base = die_value(&die, DW_AT_loclists_base).number;
    root->base_address = die_value(&die, DW_AT_low_pc).number;
}

Die die_open(DieRef ref)
{
    if (!ref.unit)
        return (Die){0};
    if (!ref.unit->root.is_read)
        read_root(ref.unit);
    return open_entry(ref.unit, ref.offset);
}

Die die_root(Unit *unit)
{
    return die_open((DieRef){unit, unit->root_offset});
}

Die die_first_child(const Die *parent)
{
    Unit *unit = parent->ref.unit;
    Dwarf_Die child = NULL;
    if (!unit || !session_check(unit, dwarf_child(parent->handle, &child, session_error(unit))))
        return (Die){0};
    return adopt(unit, child);
}

void die_advance(Die *die)
{
    DieRef previous = die->ref;
    Unit *unit = previous.unit;
    Dwarf_Die sibling = NULL;
    int status = dwarf_siblingof_b(session_of(unit), die->handle, unit->section == SECTION_INFO,
                                   &sibling, session_error(unit));
    die_clear(die);
    if (!session_check(unit, status))
        return;
    *die = adopt(unit, sibling);
    if (die->ref.offset <= previous.offset) {
        notices_damage(unit->file->notices, "a sibling link points backwards");
        die_clear(die);
    }
}

void die_clear(Die *die)
{
    if (die->handle)
        dwarf_dealloc_die(die->handle);
    *die = (Die){0};
}

static DieRef ref_in_file(const DwarfFile *file, uint64_t offset)
{
    Unit *unit = file ? dwarf_file_unit_at(file, offset) : NULL;
    return (DieRef){unit, unit ? offset - unit->extent.start : 0};
}

static DieRef read_reference(Unit *unit, Dwarf_Attribute attribute, unsigned form)
{
    Dwarf_Error *error = session_error(unit);
    if (form == DW_FORM_ref_sig8) {
        Dwarf_Sig8 bytes;
        uint64_t signature = 0;
        if (!session_check(unit, dwarf_formsig8(attribute, &bytes, error)))
            return (DieRef){0};
        memcpy(&signature, &bytes, sizeof signature);
        Unit *type_unit = dwarf_file_type_unit(unit->file, signature);
        return (DieRef){type_unit, type_unit ? type_unit->type_offset : 0};
    }
    Dwarf_Off offset = 0;
    if (!session_check(unit, dwarf_global_formref(attribute, &offset, error)))
        return (DieRef){0};
    if (form == DW_FORM_ref_addr)
        return ref_in_file(unit->file, offset);
    if (form == DW_FORM_GNU_ref_alt)
        return ref_in_file(dwarf_file_supplement(unit->file), offset);
    return (DieRef){unit, offset};
}

static const char *read_shared_string(Unit *unit, uint64_t offset)
{
    const DwarfFile *supplement = dwarf_file_supplement(unit->file);
    Cursor cursor =
        cursor_at(supplement ? dwarf_file_read(supplement, SECTION_STR) : (Bytes){0}, offset);
    return cursor_string(&cursor);
}

static int read_block(Unit *unit, Dwarf_Attribute attribute, Bytes *bytes)
{
    Dwarf_Block *block = NULL;
    int status = dwarf_formblock(attribute, &block, session_error(unit));
    if (status == DW_DLV_OK) {
        *bytes = (Bytes){block->bl_data, block->bl_len};
        dwarf_dealloc(session_of(unit), block, DW_DLA_BLOCK);
    }
    return status;
}

static Value read_value(Unit *unit, Dwarf_Attribute attribute, unsigned form)
{
    Dwarf_Error *error = session_error(unit);
    Value value = {.kind = VALUE_CONSTANT, .unit = unit};
    Dwarf_Unsigned number = 0;
    Dwarf_Bool flag = 0;
    int status = DW_DLV_OK;
    switch (form) {
    case DW_FORM_data1:
    case DW_FORM_data2:
    case DW_FORM_data4:
    case DW_FORM_data8:
    case DW_FORM_udata:
        status = dwarf_formudata(attribute, &number, error);
        break;
    case DW_FORM_sdata:
    case DW_FORM_implicit_const:
        status = dwarf_formsdata(attribute, (Dwarf_Signed *)&number, error);
        break;
    case DW_FORM_flag:
    case DW_FORM_flag_present:
        status = dwarf_formflag(attribute, &flag, error);
        number = flag != 0;
        break;
    case DW_FORM_addr:
        value.kind = VALUE_ADDRESS;
        status = dwarf_formaddr(attribute, &number, error);
        break;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        value.kind = VALUE_ADDRESS;
        status = dwarf_get_debug_addr_index(attribute, &number, error);
        number = unit_indexed_address(unit, number);
        break;
    case DW_FORM_string:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        value.kind = VALUE_STRING;
        status = dwarf_formstring(attribute, (char **)&value.string, error);
        break;
    case DW_FORM_GNU_strp_alt:
    case DW_FORM_strp_sup:
        value.kind = VALUE_STRING;
        status = dwarf_global_formref(attribute, &number, error);
        value.string = read_shared_string(unit, number);
        break;
    case DW_FORM_exprloc:
        value.kind = VALUE_EXPRESSION;
        status = dwarf_formexprloc(attribute, &number, (Dwarf_Ptr *)&value.expression.data, error);
        value.expression.size = number;
        break;
    case DW_FORM_block:
    case DW_FORM_block1:
    case DW_FORM_block2:
    case DW_FORM_block4:
        value.kind = VALUE_EXPRESSION;
        status = read_block(unit, attribute, &value.expression);
        break;
    case DW_FORM_sec_offset:
        value.kind = VALUE_SECTION_OFFSET;
        status = dwarf_global_formref(attribute, &number, error);
        break;
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
        value.kind = VALUE_LIST_INDEX;
        status = dwarf_formudata(attribute, &number, error);
        break;
    case DW_FORM_data16:
        return (Value){0};
    default:
        value.kind = VALUE_REFERENCE;
        value.target = read_reference(unit, attribute, form);
    }
    value.number = number;
    return session_check(unit, status) ? value : (Value){0};
}

Value die_value(const Die *die, unsigned attribute)
{
    Unit *unit = die->ref.unit;
    Dwarf_Attribute found = NULL;
    if (!unit || !(die->attributes & attribute_bit(attribute)) ||
        !session_check(unit, dwarf_attr(die->handle, attribute, &found, session_error(unit))))
        return (Value){0};
    Dwarf_Half form = 0;
    Value value = {0};
    if (session_check(unit, dwarf_whatform(found, &form, session_error(unit))))
        value = read_value(unit, found, form);
    dwarf_dealloc_attribute(found);
    return value;
}

static Value inherited(const Die *die, unsigned attribute, unsigned origins_left)
{
    Value value = die_value(die, attribute);
    if (value.kind != VALUE_NONE || !die->handle || !origins_left)
        return value;
    DieRef ref = die_value(die, DW_AT_abstract_origin).target;
    g_auto(Die) origin = die_open(ref.unit ? ref : die_value(die, DW_AT_specification).target);
    return inherited(&origin, attribute, origins_left - 1);
}

Value die_inherited(const Die *die, unsigned attribute)
{
    return inherited(die, attribute, MAX_ORIGINS);
}

uint64_t die_constant(const Die *die, unsigned attribute, uint64_t fallback)
{
    Value value = die_value(die, attribute);
    return value.kind == VALUE_CONSTANT ? value.number : fallback;
}

const char *die_name(const Die *die)
{
    return die_inherited(die, DW_AT_name).string;
}

const char *die_linkage_name(const Die *die)
{
    return die_inherited(die, DW_AT_linkage_name).string;
}

static uint64_t split_id(Unit *unit)
{
    if (unit->version >= 5)
        return unit->id;
    g_auto(Die) root = die_root(unit);
    return die_constant(&root, DW_AT_GNU_dwo_id, 0);
}

static Unit *find_split_unit(Unit *skeleton)
{
    g_auto(Die) root = die_root(skeleton);
    const char *name =
        die_value(&root, skeleton->version < 5 ? DW_AT_GNU_dwo_name : DW_AT_dwo_name).string;
    if (!name)
        return NULL;
    const char *directory = die_value(&root, DW_AT_comp_dir).string;
    DwarfFile *file = dwarf_file_add_companion(
        skeleton->file, debug_files_open_split(skeleton->file->elf, directory, name), true);
    if (!file)
        return NULL;
    for (unsigned i = 0; i < file->units->len; i++) {
        Unit *unit = &g_array_index(file->units, Unit, i);
        unit->skeleton = skeleton;
        if (!unit->type_offset && split_id(unit) == split_id(skeleton))
            return unit;
    }
    notices_give(file->notices, TROUBLE_DEBUG_FILE,
                 "split debug file %s is from another build and is ignored; build again",
                 file->elf->path);
    return NULL;
}

Unit *unit_contents(Unit *unit)
{
    if (!unit->contents) {
        Unit *split = find_split_unit(unit);
        unit->contents = split ? split : unit;
    }
    return unit->contents;
}
