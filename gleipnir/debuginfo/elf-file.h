/* An ELF file, mapped into memory so that no descriptor or file offset is kept. All addresses are
 * link-time addresses. */
#ifndef GLEIPNIR_DEBUGINFO_ELF_FILE_H
#define GLEIPNIR_DEBUGINFO_ELF_FILE_H

#include <elf.h>

#include "debuginfo/notices.h"
#include "trace/cursor.h"

typedef struct {
    const char *name;
    Elf64_Shdr header;
    bool expanded;
    Bytes expansion; /* of a compressed section */
    void *owned;
} Section;

typedef struct {
    char *path;
    Notices *notices;
    GMappedFile *mapping;
    Bytes bytes;
    struct Elf *elf;
    GArray *sections; /* Section, by index */
    GArray *segments; /* Elf64_Phdr */
} ElfFile;

ElfFile *elf_file_open(const char *path, Notices *notices, GError **error);
void elf_file_close(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)

/* NULL if the section is absent or has no contents here. A .debug_ name also finds .zdebug_. */
Section *elf_file_section(const ElfFile *file, const char *name);
Section *elf_file_section_at(const ElfFile *file, uint64_t index);
Section *elf_file_section_of_type(const ElfFile *file, uint32_t type);

/* The first segment of this type, or NULL. */
const Elf64_Phdr *elf_file_segment(const ElfFile *file, uint32_t type);

/* The contents, decompressed on first use. Empty if section is NULL or damaged. */
Bytes elf_file_read(const ElfFile *file, Section *section);
Bytes elf_file_read_named(const ElfFile *file, const char *name);
uint64_t elf_file_expanded_size(const ElfFile *file, const Section *section);

/* What is loaded from address to the end of its segment. */
Bytes elf_file_loaded_at(const ElfFile *file, uint64_t address);

/* From the lowest to the highest address of code. */
Extent elf_file_code(const ElfFile *file);

/* Fills in the run-time addresses, given that the code from file_offset on is mapped at address.
 * False if no executable segment is there. */
bool elf_file_find_layout(const ElfFile *file, uint64_t address, uint64_t file_offset,
                          Object *layout);

/* The contents of the first such note; data is NULL if there is none. */
Bytes elf_file_note(const ElfFile *file, const char *owner, uint32_t type);

/* Lower-case hex, to be freed; empty if there is none. */
char *elf_file_build_id(const ElfFile *file);
char *bytes_to_hex(Bytes bytes);

#endif
