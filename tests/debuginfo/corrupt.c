/* corrupt FILE SEED OUTPUT: copies an ELF file, changing a few bytes of one debug section. */
#include <stdlib.h>

#include "debuginfo/elf-file.h"

static bool is_target(const Section *section)
{
    return section->header.sh_size && (g_str_has_prefix(section->name, ".debug_") ||
                                       g_str_has_prefix(section->name, ".eh_frame"));
}

int main(int argc, char **argv)
{
    Notices silence = {.options = &(DebugOptions){0}};
    g_autoptr(ElfFile) file = argc == 4 ? elf_file_open(argv[1], &silence, NULL) : NULL;
    if (!file || !elf_file_section(file, ".debug_info"))
        return 2;
    g_autoptr(GRand) random = g_rand_new_with_seed(strtoul(argv[2], NULL, 10));
    const Section *section = NULL;
    do {
        section = elf_file_section_at(file, g_rand_int(random) % file->sections->len);
    } while (!is_target(section));

    g_autoptr(GString) copy =
        g_string_new_len((const char *)file->bytes.data, (gssize)file->bytes.size);
    for (unsigned changes = 1U << g_rand_int(random) % 6; changes; changes--) {
        uint64_t offset = section->header.sh_offset + g_rand_int(random) % section->header.sh_size;
        copy->str[offset] =
            (char)(g_rand_boolean(random) ? g_rand_int(random) : copy->str[offset] + 1U);
    }
    return !g_file_set_contents(argv[3], copy->str, (gssize)copy->len, NULL);
}
