#include "debuginfo/libdwarf-session.h"

#include <dwarf.h>

#include "debuginfo/amd64.h"

#ifdef DW_LIBDWARF_VERSION
typedef Dwarf_Obj_Access_Interface_a Access;
typedef Dwarf_Obj_Access_Methods_a AccessMethods;
typedef Dwarf_Obj_Access_Section_a AccessSection;
typedef Dwarf_Unsigned SectionIndex;
typedef Dwarf_Small ByteOrder;
#define LITTLE_ENDIAN_ORDER DW_END_little
#define METHOD(name) om_##name
#define FIELD(name) as_##name
#define MISREADS_THREE_BYTE_FORMS false
#define FINISH(debug) dwarf_object_finish(debug)
#else
typedef Dwarf_Obj_Access_Interface Access;
typedef Dwarf_Obj_Access_Methods AccessMethods;
typedef Dwarf_Obj_Access_Section AccessSection;
typedef Dwarf_Half SectionIndex;
typedef Dwarf_Endianness ByteOrder;
#define LITTLE_ENDIAN_ORDER DW_OBJECT_LSB
#define METHOD(name) name
#define FIELD(name) name
#define MISREADS_THREE_BYTE_FORMS true
#define FINISH(debug) dwarf_object_finish(debug, &(Dwarf_Error){NULL})
#endif

typedef struct Session {
    Access access;
    Dwarf_Debug debug;
    Dwarf_Error error;
    GArray *attribute_sets; /* by abbreviation code, from 1 */
    Cursor unread_abbreviations;
} Session;

typedef struct {
    AttributeSet attributes;
    bool has_three_byte_forms;
} Abbreviation;

/* The sections that libdwarf sees. As in ELF, index 0 is no section; 1 is the unit. */
static const SectionId shown_sections[] = {
    SECTION_COUNT,       SECTION_INFO, SECTION_ABBREV,   SECTION_STR,
    SECTION_STR_OFFSETS, SECTION_LINE, SECTION_LINE_STR, SECTION_ADDR,
};

static int get_section_info(void *object, SectionIndex index, AccessSection *shown, int *error)
{
    const Unit *unit = object;
    const DwarfFile *file = unit->file;
    SectionId id = shown_sections[index];
    *error = 0;
    *shown = (AccessSection){.FIELD(name) = ""};
    if (id == SECTION_INFO) {
        shown->FIELD(name) = dwarf_section_name(unit->section, file->is_split);
        shown->FIELD(size) = unit->bytes.size;
    } else if (index && file->sections[id]) {
        shown->FIELD(name) = dwarf_section_name(id, file->is_split);
        shown->FIELD(size) = elf_file_expanded_size(file->elf, file->sections[id]);
    }
    return DW_DLV_OK;
}

static int load_section(void *object, SectionIndex index, Dwarf_Small **data, int *error)
{
    const Unit *unit = object;
    SectionId id = shown_sections[index];
    if (!index)
        return DW_DLV_NO_ENTRY;
    Bytes bytes = id == SECTION_INFO ? unit->bytes : dwarf_file_read(unit->file, id);
    *data = (Dwarf_Small *)bytes.data;
    *error = DW_DLE_ELF_SECT_ERR;
    return bytes.data ? DW_DLV_OK : DW_DLV_ERROR;
}

static ByteOrder get_byte_order(G_GNUC_UNUSED void *object)
{
    return LITTLE_ENDIAN_ORDER;
}

static Dwarf_Small get_length_size(void *object)
{
    return ((const Unit *)object)->offset_size;
}

static Dwarf_Small get_pointer_size(G_GNUC_UNUSED void *object)
{
    return WORD_SIZE;
}

static Dwarf_Unsigned get_section_count(G_GNUC_UNUSED void *object)
{
    return G_N_ELEMENTS(shown_sections);
}

#ifdef DW_LIBDWARF_VERSION
/* Only a sanity limit for sections, which are larger than the file once decompressed. */
static Dwarf_Unsigned get_filesize(G_GNUC_UNUSED void *object)
{
    return INT64_MAX;
}
#endif

static const AccessMethods methods = {
    .METHOD(get_section_info) = get_section_info,
    .METHOD(get_byte_order) = get_byte_order,
    .METHOD(get_length_size) = get_length_size,
    .METHOD(get_pointer_size) = get_pointer_size,
    .METHOD(get_section_count) = get_section_count,
    .METHOD(load_section) = load_section,
#ifdef DW_LIBDWARF_VERSION
    .METHOD(get_filesize) = get_filesize,
#endif
};

static Cursor abbreviations_of(const Unit *unit)
{
    return cursor_at(dwarf_file_read(unit->file, SECTION_ABBREV), unit->abbrev_offset);
}

/* Reads what follows the code. */
static Abbreviation read_abbreviation(Cursor *cursor)
{
    Abbreviation abbreviation = {0};
    cursor_uleb(cursor);     /* the tag */
    cursor_bytes(cursor, 1); /* whether it has children */
    uint64_t form = 0;
    do {
        abbreviation.attributes |= attribute_bit(cursor_uleb(cursor));
        form = cursor_uleb(cursor);
        abbreviation.has_three_byte_forms |= form == DW_FORM_strx3 || form == DW_FORM_addrx3;
        if (form == DW_FORM_implicit_const)
            cursor_sleb(cursor);
    } while (form);
    return abbreviation;
}

static bool uses_three_byte_forms(const Unit *unit)
{
    if (!unit->file->sections[SECTION_STR_OFFSETS])
        return false;
    for (Cursor cursor = abbreviations_of(unit); cursor_uleb(&cursor);)
        if (read_abbreviation(&cursor).has_three_byte_forms)
            return true;
    return false;
}

static Session *open_session(Unit *unit)
{
    if (MISREADS_THREE_BYTE_FORMS && uses_three_byte_forms(unit)) {
        notices_give(unit->file->notices, TROUBLE_LIMIT,
                     "a unit is too large for this libdwarf; compile it with -gdwarf-4, or build "
                     "Gleipnir with a later libdwarf");
        return NULL;
    }
    /* We free what we get, so libdwarf need not keep a search tree of its allocations. */
    dwarf_set_de_alloc_flag(0);
    g_autofree Session *session = g_new0(Session, 1);
    session->access = (Access){unit, &methods};
    unsigned group = unit->file->is_split ? DW_GROUPNUMBER_DWO : DW_GROUPNUMBER_BASE;
    int status =
        dwarf_object_init_b(&session->access, NULL, NULL, group, &session->debug, &session->error);
    if (status == DW_DLV_OK) {
        session->attribute_sets = g_array_new(FALSE, FALSE, sizeof(AttributeSet));
        session->unread_abbreviations = abbreviations_of(unit);
        return g_steal_pointer(&session);
    }
    notices_damage(unit->file->notices, "libdwarf rejects its sections");
    if (status == DW_DLV_ERROR)
        dwarf_dealloc_error(NULL, session->error);
    return NULL;
}

Dwarf_Debug session_of(Unit *unit)
{
    if (!unit->session && !unit->is_unreadable) {
        unit->session = open_session(unit);
        unit->is_unreadable = !unit->session;
    }
    return unit->session ? unit->session->debug : NULL;
}

void session_close(Unit *unit)
{
    if (!unit->session)
        return;
    FINISH(unit->session->debug);
    g_array_unref(unit->session->attribute_sets);
    g_clear_pointer(&unit->session, g_free);
}

/* Compilers number abbreviations in order. Past one that is not, nothing is ruled out. */
AttributeSet session_attributes(const Unit *unit, uint64_t code)
{
    GArray *sets = unit->session->attribute_sets;
    Cursor *unread = &unit->session->unread_abbreviations;
    while (code - 1 >= sets->len) {
        if (cursor_uleb(unread) != sets->len + 1) {
            *unread = (Cursor){0};
            return ~(AttributeSet)0;
        }
        AttributeSet set = read_abbreviation(unread).attributes;
        g_array_append_val(sets, set);
    }
    return g_array_index(sets, AttributeSet, code - 1);
}

Dwarf_Error *session_error(const Unit *unit)
{
    return &unit->session->error;
}

bool session_check(const Unit *unit, int status)
{
    Session *session = unit->session;
    if (status == DW_DLV_ERROR) {
        notices_damage(unit->file->notices, dwarf_errmsg(session->error));
        dwarf_dealloc_error(session->debug, g_steal_pointer(&session->error));
    }
    return status == DW_DLV_OK;
}
