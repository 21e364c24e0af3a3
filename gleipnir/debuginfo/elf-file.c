#include "debuginfo/elf-file.h"

#include <gelf.h>

#include "debuginfo/amd64.h"
#include "debuginfo/compression.h"

static void read_headers(ElfFile *file)
{
    size_t count = 0;
    elf_getphdrnum(file->elf, &count);
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &segment); i++)
        g_array_append_val(file->segments, segment);

    size_t names = 0;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return;
    Section section = {0};
    for (size_t i = 0; gelf_getshdr(elf_getscn(file->elf, i), &section.header); i++) {
        const char *name = elf_strptr(file->elf, names, section.header.sh_name);
        section.name = name ? name : "";
        g_array_append_val(file->sections, section);
    }
}

ElfFile *elf_file_open(const char *path, Notices *notices, GError **error)
{
    /* Opening a FIFO would block. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s: no such regular file", path);
        return NULL;
    }
    GMappedFile *mapping = g_mapped_file_new(path, FALSE, error);
    if (!mapping)
        return NULL;

    g_autoptr(ElfFile) file = g_new0(ElfFile, 1);
    char *image = g_mapped_file_get_contents(mapping);
    file->path = g_strdup(path);
    file->notices = notices;
    file->mapping = mapping;
    file->bytes = (Bytes){(const uint8_t *)image, g_mapped_file_get_length(mapping)};
    file->sections = g_array_new(FALSE, FALSE, sizeof(Section));
    file->segments = g_array_new(FALSE, FALSE, sizeof(Elf64_Phdr));
    elf_version(EV_CURRENT);
    file->elf = elf_memory(image, file->bytes.size);

    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_machine != EM_X86_64) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: not an amd64 ELF file", path);
        return NULL;
    }
    read_headers(file);
    return g_steal_pointer(&file);
}

void elf_file_close(ElfFile *file)
{
    if (!file)
        return;
    for (unsigned i = 0; i < file->sections->len; i++)
        g_free(elf_file_section_at(file, i)->owned);
    g_array_unref(file->sections);
    g_array_unref(file->segments);
    elf_end(file->elf);
    g_mapped_file_unref(file->mapping);
    g_free(file->path);
    g_free(file);
}

Section *elf_file_section_at(const ElfFile *file, uint64_t index)
{
    return index < file->sections->len ? &g_array_index(file->sections, Section, index) : NULL;
}

static bool has_gnu_compression(const Section *section)
{
    return g_str_has_prefix(section->name, ".zdebug_");
}

Section *elf_file_section(const ElfFile *file, const char *name)
{
    for (unsigned i = 0; i < file->sections->len; i++) {
        Section *section = elf_file_section_at(file, i);
        if (section->header.sh_type == SHT_NOBITS || !section->header.sh_size)
            continue;
        if (has_gnu_compression(section) ? g_str_equal(section->name + 2, name + 1)
                                         : g_str_equal(section->name, name))
            return section;
    }
    return NULL;
}

Section *elf_file_section_of_type(const ElfFile *file, uint32_t type)
{
    for (unsigned i = 0; i < file->sections->len; i++)
        if (elf_file_section_at(file, i)->header.sh_type == type)
            return elf_file_section_at(file, i);
    return NULL;
}

const Elf64_Phdr *elf_file_segment(const ElfFile *file, uint32_t type)
{
    for (unsigned i = 0; i < file->segments->len; i++)
        if (g_array_index(file->segments, Elf64_Phdr, i).p_type == type)
            return &g_array_index(file->segments, Elf64_Phdr, i);
    return NULL;
}

static Contents contents_of(const ElfFile *file, const Section *section)
{
    if (!section || section->header.sh_type == SHT_NOBITS)
        return (Contents){0};
    const Elf64_Shdr *header = &section->header;
    Cursor cursor = cursor_at(bytes_slice(file->bytes, header->sh_offset, header->sh_size), 0);
    Contents contents = {.size = cursor.rest.size};
    if (header->sh_flags & SHF_COMPRESSED) {
        contents.compression = (uint32_t)cursor_unsigned(&cursor, 8);
        contents.size = cursor_unsigned(&cursor, 8);
        cursor_bytes(&cursor, 8);
    } else if (has_gnu_compression(section)) {
        cursor_bytes(&cursor, strlen("ZLIB"));
        uint64_t big_endian_size = cursor_unsigned(&cursor, 8);
        contents.compression = COMPRESSION_ZLIB;
        contents.size = GUINT64_FROM_BE(big_endian_size);
    }
    if (cursor.failed)
        notices_damage(file->notices, "a section lies outside the file");
    contents.stored = cursor.rest;
    return contents;
}

uint64_t elf_file_expanded_size(const ElfFile *file, const Section *section)
{
    Contents contents = contents_of(file, section);
    return contents.compression == COMPRESSION_NONE ? contents.stored.size : contents.size;
}

Bytes elf_file_read(const ElfFile *file, Section *section)
{
    Contents contents = contents_of(file, section);
    if (contents.compression == COMPRESSION_NONE)
        return contents.stored;
    if (!section->expanded) {
        section->expanded = true;
        section->expansion = contents_expand(contents, file->notices->options, &section->owned);
        if (!section->expansion.data)
            notices_damage(file->notices, "a section cannot be decompressed");
    }
    return section->expansion;
}

Bytes elf_file_read_named(const ElfFile *file, const char *name)
{
    return elf_file_read(file, elf_file_section(file, name));
}

Bytes elf_file_loaded_at(const ElfFile *file, uint64_t address)
{
    for (unsigned i = 0; i < file->segments->len; i++) {
        const Elf64_Phdr *segment = &g_array_index(file->segments, Elf64_Phdr, i);
        uint64_t offset = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return bytes_slice(file->bytes, segment->p_offset + offset, segment->p_filesz - offset);
    }
    return (Bytes){0};
}

Extent elf_file_code(const ElfFile *file)
{
    Extent code = {UINT64_MAX, 0};
    for (unsigned i = 0; i < file->sections->len; i++) {
        const Elf64_Shdr *header = &elf_file_section_at(file, i)->header;
        if (header->sh_flags & SHF_EXECINSTR) {
            code.start = MIN(code.start, header->sh_addr);
            code.end = MAX(code.end, header->sh_addr + header->sh_size);
        }
    }
    return code;
}

static void find_section(const ElfFile *file, const char *name, uint64_t bias, uint64_t *start,
                         uint64_t *size)
{
    for (unsigned i = 0; i < file->sections->len; i++) {
        const Section *section = &g_array_index(file->sections, Section, i);
        if (g_strcmp0(section->name, name) == 0) {
            *start = section->header.sh_addr + bias;
            *size = section->header.sh_size;
        }
    }
}

/* lld starts several segments in one page of the file, so only the executable ones may match. */
bool elf_file_find_layout(const ElfFile *file, uint64_t address, uint64_t file_offset,
                          Object *layout)
{
    bool found = false;
    Extent loaded = {UINT64_MAX, 0};
    for (unsigned i = 0; i < file->segments->len; i++) {
        const Elf64_Phdr *segment = &g_array_index(file->segments, Elf64_Phdr, i);
        if (segment->p_type != PT_LOAD)
            continue;
        loaded.start = MIN(loaded.start, segment->p_vaddr);
        loaded.end = MAX(loaded.end, segment->p_vaddr + segment->p_memsz);
        Extent mapped = {segment->p_offset - segment->p_offset % MAPPING_ALIGNMENT,
                         segment->p_offset + segment->p_filesz};
        if (segment->p_flags & PF_X && extent_holds(mapped, file_offset)) {
            found = true;
            layout->bias = address - (segment->p_vaddr - segment->p_offset + file_offset);
        }
    }
    const Elf64_Phdr *tls = elf_file_segment(file, PT_TLS);
    if (tls) {
        uint64_t alignment = MAX(tls->p_align, 1);
        layout->tls_size = (tls->p_memsz + alignment - 1) / alignment * alignment;
    }
    layout->start = loaded.start + layout->bias;
    layout->end = loaded.end + layout->bias;
    find_section(file, ".data", layout->bias, &layout->data_start, &layout->data_size);
    find_section(file, ".bss", layout->bias, &layout->bss_start, &layout->bss_size);
    return found;
}

static Bytes note_in(Bytes notes, uint64_t alignment, const char *owner, uint32_t type)
{
    uint64_t padding_mask = alignment == 8 ? 7 : 3;
    Cursor cursor = cursor_at(notes, 0);
    while (cursor.rest.size) {
        uint64_t owner_size = cursor_unsigned(&cursor, 4);
        uint64_t contents_size = cursor_unsigned(&cursor, 4);
        uint64_t found_type = cursor_unsigned(&cursor, 4);
        Bytes found_owner = cursor_bytes(&cursor, owner_size);
        cursor_bytes(&cursor, (cursor.rest.size - notes.size) & padding_mask);
        Bytes contents = cursor_bytes(&cursor, contents_size);
        if (found_owner.data && found_type == type && owner_size == strlen(owner) + 1 &&
            memcmp(found_owner.data, owner, owner_size) == 0)
            return contents;
        cursor_bytes(&cursor, (cursor.rest.size - notes.size) & padding_mask);
    }
    return (Bytes){0};
}

Bytes elf_file_note(const ElfFile *file, const char *owner, uint32_t type)
{
    Bytes note = {0};
    for (unsigned i = 0; !note.data && i < file->sections->len; i++) {
        Section *section = elf_file_section_at(file, i);
        if (section->header.sh_type == SHT_NOTE)
            note = note_in(elf_file_read(file, section), section->header.sh_addralign, owner, type);
    }
    for (unsigned i = 0; !note.data && i < file->segments->len; i++) {
        const Elf64_Phdr *segment = &g_array_index(file->segments, Elf64_Phdr, i);
        if (segment->p_type == PT_NOTE)
            note = note_in(bytes_slice(file->bytes, segment->p_offset, segment->p_filesz),
                           segment->p_align, owner, type);
    }
    return note;
}

char *bytes_to_hex(Bytes bytes)
{
    GString *hex = g_string_new("");
    for (uint64_t i = 0; i < bytes.size; i++)
        g_string_append_printf(hex, "%02x", bytes.data[i]);
    return g_string_free(hex, FALSE);
}

char *elf_file_build_id(const ElfFile *file)
{
    return bytes_to_hex(elf_file_note(file, "GNU", NT_GNU_BUILD_ID));
}
