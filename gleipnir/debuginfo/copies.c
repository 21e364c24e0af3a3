#include "debuginfo/copies.h"

#include "debuginfo/amd64.h"
#include "debuginfo/symbol-names.h"

GHashTable *copies_read(const ElfFile *file)
{
    GHashTable *addresses = g_hash_table_new(NULL, NULL);
    for (Cursor cursor = cursor_at(elf_file_read_named(file, ".rela.dyn"), 0); cursor.rest.size;) {
        uint64_t address = cursor_unsigned(&cursor, WORD_SIZE);
        if (amd64_relocation_copies(ELF64_R_TYPE(cursor_unsigned(&cursor, WORD_SIZE))))
            g_hash_table_add(addresses, GSIZE_TO_POINTER(address));
        cursor_bytes(&cursor, WORD_SIZE);
    }
    return addresses;
}

const Symbol *copies_find_original(const Symbols *symbols, const char *name, uint64_t size)
{
    g_autofree char *unversioned = g_strndup(name, strcspn(name, "@"));
    for (unsigned i = 0; i < symbols->rows->len; i++) {
        const Symbol *symbol = &g_array_index(symbols->rows, Symbol, i);
        if (symbol->is_global && symbol->extent.end - symbol->extent.start == size &&
            symbol_name_is(symbol->name, unversioned))
            return symbol;
    }
    return NULL;
}
