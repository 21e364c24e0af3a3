#include "debuginfo/reader.h"

#include "debuginfo/cfi.h"
#include "debuginfo/lines.h"
#include "debuginfo/outline.h"
#include "debuginfo/pointers/routine.h"
#include "debuginfo/unit-map.h"

void reader_init(Reader *reader, const ElfFile *debug_file)
{
    reader->code = elf_file_code(debug_file);
    const Elf64_Phdr *tls = elf_file_segment(reader->file, PT_TLS);
    if (tls)
        reader->tls_template = (Extent){tls->p_vaddr, tls->p_vaddr + tls->p_memsz};
    reader->dwarf = dwarf_file_new(debug_file);
    reader->cfi = cfi_new(reader->file, debug_file);
    reader->outlines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)outline_free);
    reader->line_tables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)line_table_free);
    reader->types = g_hash_table_new(NULL, NULL);
    reader->classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    reader->locals = g_hash_table_new(NULL, NULL);
    reader->layouts = g_hash_table_new(NULL, NULL);
    reader->owned_layouts = g_ptr_array_new_with_free_func((GDestroyNotify)pointee_layout_free);
    reader->routines = g_ptr_array_new_with_free_func((GDestroyNotify)routine_free);
    reader->pointer_uses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    reader->pointer_names = g_string_chunk_new(4096);
    reader->unit_map = unit_map_new(reader);
}

void reader_deinit(Reader *reader)
{
    unit_map_free(reader->unit_map);
    g_clear_pointer(&reader->variable_slots, g_hash_table_unref);
    g_string_chunk_free(reader->pointer_names);
    g_hash_table_unref(reader->pointer_uses);
    g_ptr_array_unref(reader->routines);
    g_ptr_array_unref(reader->owned_layouts);
    g_hash_table_unref(reader->layouts);
    g_hash_table_unref(reader->locals);
    g_hash_table_unref(reader->classes);
    g_hash_table_unref(reader->types);
    g_hash_table_unref(reader->line_tables);
    g_hash_table_unref(reader->outlines);
    cfi_free(reader->cfi);
    dwarf_file_free(reader->dwarf);
}

bool reader_is_live_code(const Reader *reader, Extent extent)
{
    return !extent_is_empty(extent) && extent_contains(reader->code, extent);
}
