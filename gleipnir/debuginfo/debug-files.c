#include "debuginfo/debug-files.h"

#include <libdeflate.h>
#include <stdlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

typedef struct {
    const ElfFile *owner;
    const char *build_id; /* empty if the CRC decides */
    uint32_t crc;
    char *stale; /* the last file that did not match */
} Search;

/* Links are relative to where the file really is. */
static char *directory_of(const ElfFile *file)
{
    g_autofree char *path = realpath(file->path, NULL);
    return g_path_get_dirname(path ? path : file->path);
}

static char *resolve(const char *name, const char *directory)
{
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
}

static bool matches(const Search *search, const ElfFile *candidate)
{
    g_autofree char *build_id = elf_file_build_id(candidate);
    if (*search->build_id && *build_id)
        return g_str_equal(build_id, search->build_id);
    return libdeflate_crc32(0, candidate->bytes.data, candidate->bytes.size) == search->crc;
}

static ElfFile *try_path(Search *search, const char *directory, const char *name)
{
    g_autofree char *path = resolve(name, directory);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) || g_str_equal(path, search->owner->path))
        return NULL;
    g_autoptr(ElfFile) candidate = elf_file_open(path, search->owner->notices, NULL);
    if (candidate && matches(search, candidate))
        return g_steal_pointer(&candidate);
    g_free(search->stale);
    search->stale = g_steal_pointer(&path);
    return NULL;
}

static ElfFile *try_build_id(Search *search)
{
    if (!*search->build_id)
        return NULL;
    g_autofree char *name =
        g_strdup_printf("%.2s/%s.debug", search->build_id, search->build_id + 2);
    return try_path(search, DEBUG_ROOT "/.build-id", name);
}

static ElfFile *try_debuglink(Search *search)
{
    Cursor link = cursor_at(elf_file_read_named(search->owner, ".gnu_debuglink"), 0);
    const char *name = cursor_string(&link);
    if (!name)
        return NULL;
    cursor_bytes(&link, link.rest.size - 4);
    search->crc = (uint32_t)cursor_unsigned(&link, 4);

    g_autofree char *beside = directory_of(search->owner);
    g_autofree char *hidden = g_build_filename(beside, ".debug", NULL);
    g_autofree char *installed = g_build_filename(DEBUG_ROOT, beside, NULL);
    const char *directories[] = {beside, hidden, installed};
    ElfFile *found = NULL;
    for (unsigned i = 0; !found && i < G_N_ELEMENTS(directories); i++)
        found = try_path(search, directories[i], name);
    return found;
}

ElfFile *debug_files_open_separate(const ElfFile *file)
{
    g_autofree char *build_id = elf_file_build_id(file);
    Search search = {.owner = file, .build_id = build_id};
    ElfFile *found = try_build_id(&search);
    if (!found)
        found = try_debuglink(&search);
    if (!found && search.stale)
        notices_give(file->notices, TROUBLE_DEBUG_FILE,
                     "debug file %s is from another build and is ignored; make it again",
                     search.stale);
    g_free(search.stale);
    return found;
}

ElfFile *debug_files_open_supplement(const ElfFile *file)
{
    Cursor link = cursor_at(elf_file_read_named(file, ".gnu_debugaltlink"), 0);
    const char *name = cursor_string(&link);
    if (!name) {
        notices_damage(file->notices, "a supplementary file without .gnu_debugaltlink");
        return NULL;
    }
    g_autofree char *build_id = bytes_to_hex(link.rest);
    g_autofree char *directory = directory_of(file);
    Search search = {.owner = file, .build_id = build_id};
    ElfFile *found = try_path(&search, directory, name);
    if (!found)
        found = try_build_id(&search);
    if (!found)
        notices_give(file->notices, TROUBLE_DEBUG_FILE,
                     "shared debug file %s is %s; some names will be missing", name,
                     search.stale ? "from another build" : "missing");
    g_free(search.stale);
    return found;
}

ElfFile *debug_files_open_split(const ElfFile *file, const char *directory, const char *name)
{
    g_autofree char *beside = directory_of(file);
    g_autofree char *compiled_in = resolve(directory ? directory : ".", beside);
    g_autofree char *original = resolve(name, compiled_in);
    g_autofree char *base_name = g_path_get_basename(name);
    g_autofree char *moved = g_build_filename(beside, base_name, NULL);

    ElfFile *found = elf_file_open(original, file->notices, NULL);
    if (!found)
        found = elf_file_open(moved, file->notices, NULL);
    if (!found)
        notices_give(file->notices, TROUBLE_DEBUG_FILE,
                     "split debug file %s is missing or unreadable; restore it, or build without "
                     "-gsplit-dwarf",
                     original);
    return found;
}
