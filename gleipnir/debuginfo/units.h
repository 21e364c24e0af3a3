/* The units of a file's DWARF, located from their headers alone.
 *
 * libdwarf reads every earlier unit before the one it is asked for, and finds units by linear
 * search. So each unit gets a libdwarf session of its own that sees only that unit's bytes, and
 * whatever crosses units is resolved here.
 */
#ifndef GLEIPNIR_DEBUGINFO_UNITS_H
#define GLEIPNIR_DEBUGINFO_UNITS_H

#include "debuginfo/elf-file.h"

typedef enum {
    SECTION_INFO,
    SECTION_TYPES,
    SECTION_ABBREV,
    SECTION_STR,
    SECTION_STR_OFFSETS,
    SECTION_LINE,
    SECTION_LINE_STR,
    SECTION_ADDR,
    SECTION_ARANGES,
    SECTION_RANGES,
    SECTION_RNGLISTS,
    SECTION_LOC,
    SECTION_LOCLISTS,
    SECTION_COUNT,
} SectionId;

typedef struct DwarfFile DwarfFile;
typedef struct Unit Unit;

/* Attributes share bits, so a set can only rule one out. That spares libdwarf's slow search. */
typedef uint64_t AttributeSet;

static inline AttributeSet attribute_bit(uint64_t attribute)
{
    return (AttributeSet)1 << attribute % 64;
}

/* From the unit's first entry. */
typedef struct {
    bool is_read;
    bool is_fortran;
    bool is_cxx;
    bool has_addr_base;
    uint64_t base_address;
    uint64_t addr_base;
    uint64_t ranges_base; /* DWARF 4: added to the range offsets of a split unit */
    uint64_t rnglists_base;
    uint64_t loclists_base;
} UnitRoot;

struct Unit {
    Extent extent; /* offsets in its section */
    DwarfFile *file;
    SectionId section;
    Bytes bytes;
    unsigned version;
    unsigned offset_size;
    uint64_t abbrev_offset;
    uint64_t root_offset; /* this and all other offsets of entries count from the unit's start */
    uint64_t type_offset; /* type units only */
    uint64_t id;          /* a type unit's signature, or what ties a split unit to its skeleton */
    UnitRoot root;
    struct Session *session;
    bool is_unreadable;
    Unit *skeleton; /* of a split unit; otherwise the unit itself */
    Unit *contents; /* see unit_contents() */
};

struct DwarfFile {
    const ElfFile *elf;
    Notices *notices;
    Section *sections[SECTION_COUNT];
    bool is_split;
    GArray *units;          /* Unit, in .debug_info */
    GArray *type_units;     /* Unit, in .debug_types */
    GHashTable *signatures; /* to Unit */
    GPtrArray *companions;  /* DwarfFile: the supplement and split files opened so far */
    ElfFile *owned_elf;
    DwarfFile *supplement;
    bool sought_supplement;
};

DwarfFile *dwarf_file_new(const ElfFile *elf);
void dwarf_file_free(DwarfFile *file);

/* Takes over elf, which may be NULL. The result lasts as long as file. */
DwarfFile *dwarf_file_add_companion(DwarfFile *file, ElfFile *elf, bool is_split);

const char *dwarf_section_name(SectionId id, bool is_split);
Bytes dwarf_file_read(const DwarfFile *file, SectionId id);

/* These give NULL, and a notice, if there is none. */
DwarfFile *dwarf_file_supplement(DwarfFile *file);
Unit *dwarf_file_unit_at(const DwarfFile *file, uint64_t offset);
Unit *dwarf_file_type_unit(DwarfFile *file, uint64_t signature);

/* Entry index of the unit's part of .debug_addr; 0 if it is missing. Needs the unit's root. */
uint64_t unit_indexed_address(const Unit *unit, uint64_t index);

#endif
