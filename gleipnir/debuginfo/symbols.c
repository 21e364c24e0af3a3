#include "debuginfo/symbols.h"

#include "debuginfo/amd64.h"
#include "debuginfo/symbol-names.h"

typedef struct {
    const ElfFile *file;
    Bytes entries;
    Bytes names;
} SymbolTable;

static SymbolTable table_in(const ElfFile *file, Section *section)
{
    if (!section)
        return (SymbolTable){0};
    Section *names = elf_file_section_at(file, section->header.sh_link);
    return (SymbolTable){file, elf_file_read(file, section), elf_file_read(file, names)};
}

static SymbolTable table_of_type(const ElfFile *file, uint32_t type)
{
    return table_in(file, file ? elf_file_section_of_type(file, type) : NULL);
}

static bool read_entry(const SymbolTable *table, uint64_t index, Elf64_Sym *entry)
{
    Bytes bytes = bytes_slice(table->entries, index * sizeof *entry, sizeof *entry);
    if (bytes.data)
        memcpy(entry, bytes.data, sizeof *entry);
    return bytes.data;
}

/* Does not touch the name itself: that would fault in the whole string table. */
static const char *name_of(const SymbolTable *table, const Elf64_Sym *entry)
{
    Bytes names = table->names;
    bool valid = entry->st_name < names.size && names.data[names.size - 1] == '\0';
    return valid ? (const char *)names.data + entry->st_name : "";
}

static bool is_wanted(const Elf64_Sym *entry, const Section *section, SymbolKind kind)
{
    unsigned type = ELF64_ST_TYPE(entry->st_info);
    if (!section || !(section->header.sh_flags & SHF_ALLOC) || !entry->st_name)
        return false;
    if (kind != SYMBOLS_CODE)
        return entry->st_size && type == (kind == SYMBOLS_DATA ? STT_OBJECT : STT_TLS);
    /* Assembly often exports a label without giving it a type. */
    bool is_label = type == STT_NOTYPE && ELF64_ST_BIND(entry->st_info) != STB_LOCAL;
    return section->header.sh_flags & SHF_EXECINSTR &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || is_label);
}

static void add_table(Symbols *symbols, const SymbolTable *table, SymbolKind kind)
{
    uint32_t source_file = 0;
    Elf64_Sym entry;
    for (uint32_t i = 1; read_entry(table, i, &entry); i++) {
        /* ld lists the globals that it made local after a file with no name. */
        if (ELF64_ST_TYPE(entry.st_info) == STT_FILE)
            source_file = *name_of(table, &entry) ? i : 0;
        const Section *section = elf_file_section_at(table->file, entry.st_shndx);
        if (!is_wanted(&entry, section, kind))
            continue;

        bool is_global = ELF64_ST_BIND(entry.st_info) != STB_LOCAL;
        bool is_private = !is_global && ELF64_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
        Symbol symbol = {
            .extent = {entry.st_value, entry.st_value + entry.st_size},
            .name = name_of(table, &entry),
            .source_file = is_private ? source_file : 0,
            .is_global = is_global,
            .is_unsized = !entry.st_size,
        };
        /* It reaches to the next symbol, provided that none is missing. */
        if (symbol.is_unsized && symbols->is_complete)
            symbol.extent.end = section->header.sh_addr + section->header.sh_size;
        if (!extent_is_empty(symbol.extent))
            g_array_append_val(symbols->rows, symbol);
    }
}

/* Of symbols that start together, the largest one with a size decides the extent. */
static uint64_t end_of_aliases(const Symbol *first, const Symbol *next, uint64_t next_start)
{
    uint64_t end = 0;
    for (const Symbol *alias = first; alias < next; alias++)
        if (!alias->is_unsized)
            end = MAX(end, alias->extent.end);
    return end ? end : MIN(first->extent.end, next_start);
}

static void drop_nested(GArray *rows)
{
    Symbol *all = (Symbol *)rows->data;
    unsigned kept = 0;
    uint64_t covered = 0;
    for (unsigned first = 0, next = 0; first < rows->len; first = next) {
        uint64_t start = all[first].extent.start;
        while (next < rows->len && all[next].extent.start == start)
            next++;
        if (start < covered)
            continue;
        covered = end_of_aliases(&all[first], &all[next],
                                 next < rows->len ? all[next].extent.start : UINT64_MAX);
        for (unsigned i = first; i < next; i++) {
            if (all[i].is_unsized)
                all[i].extent.end = MIN(all[i].extent.end, covered);
            if (all[i].extent.end == covered)
                all[kept++] = all[i];
        }
    }
    g_array_set_size(rows, kept);
}

static const char *resolver_name(const Symbols *symbols, uint64_t address)
{
    const Symbol *resolver = symbols_find(symbols, address, NULL);
    return resolver ? symbols_best_alias(symbols, resolver, NULL)->name : "";
}

typedef struct {
    uint32_t type;
    uint64_t addend;
    Elf64_Sym symbol; /* zeros if it has none */
    const char *name;
} Relocation;

/* Maps the address of each relocated word to what describe says of it, unless that is NULL. */
static GHashTable *map_relocations(const ElfFile *file,
                                   const void *(*describe)(const Relocation *, const void *),
                                   const void *context)
{
    GHashTable *slots = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < file->sections->len; i++) {
        Section *section = elf_file_section_at(file, i);
        if (section->header.sh_type != SHT_RELA || !(section->header.sh_flags & SHF_ALLOC))
            continue;
        SymbolTable table = table_in(file, elf_file_section_at(file, section->header.sh_link));
        for (Cursor cursor = cursor_at(elf_file_read(file, section), 0); cursor.rest.size;) {
            uint64_t slot = cursor_unsigned(&cursor, 8);
            uint64_t info = cursor_unsigned(&cursor, 8);
            Relocation relocation = {ELF64_R_TYPE(info), cursor_unsigned(&cursor, 8), .name = ""};
            if (ELF64_R_SYM(info) && read_entry(&table, ELF64_R_SYM(info), &relocation.symbol))
                relocation.name = name_of(&table, &relocation.symbol);
            const void *description = describe(&relocation, context);
            if (description)
                g_hash_table_insert(slots, GSIZE_TO_POINTER(slot), (void *)description);
        }
    }
    return slots;
}

static const void *name_in_slot(const Relocation *relocation, const void *symbols)
{
    const char *name = amd64_relocation_calls_resolver(relocation->type)
                           ? resolver_name(symbols, relocation->addend)
                           : relocation->name;
    return *name ? name : NULL;
}

static const void *variable_in_slot(const Relocation *relocation, G_GNUC_UNUSED const void *context)
{
    bool is_variable = amd64_relocation_fills_got(relocation->type) &&
                       ELF64_ST_TYPE(relocation->symbol.st_info) == STT_OBJECT;
    return is_variable ? GSIZE_TO_POINTER(relocation->symbol.st_value) : NULL;
}

GHashTable *symbols_read_variable_slots(const ElfFile *file)
{
    return map_relocations(file, variable_in_slot, NULL);
}

static void add_section_of_stubs(GArray *rows, GHashTable *names, Bytes code, uint64_t start)
{
    g_autoptr(GArray) stubs = g_array_new(FALSE, FALSE, sizeof(Symbol));
    uint64_t size = amd64_stub_size(code);
    for (uint64_t offset = 0; offset + size <= code.size; offset += size) {
        uint64_t address = start + offset;
        uint64_t slot = amd64_stub_slot(bytes_slice(code, offset, size), address);
        Symbol stub = {.extent = {address, address + size}, .is_stub = true};
        stub.name = g_hash_table_lookup(names, GSIZE_TO_POINTER(slot));
        if (stub.name)
            g_array_append_val(stubs, stub);
    }
    /* They replace the symbols that mold gives them. */
    unsigned first = extents_before(rows, start);
    unsigned next = extents_before(rows, start + code.size);
    if (next > first)
        g_array_remove_range(rows, first, next - first);
    g_array_insert_vals(rows, first, stubs->data, stubs->len);
}

static void add_stubs(Symbols *symbols, const ElfFile *file)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    g_autoptr(GHashTable) names = map_relocations(file, name_in_slot, symbols);
    for (unsigned i = 0; i < G_N_ELEMENTS(sections); i++) {
        Section *section = elf_file_section(file, sections[i]);
        if (section)
            add_section_of_stubs(symbols->rows, names, elf_file_read(file, section),
                                 section->header.sh_addr);
    }
}

/* strip -x and ld -x leave a table without the source files and their private symbols. */
static bool lists_source_files(const SymbolTable *table)
{
    Elf64_Sym entry;
    bool has_file = false;
    for (uint32_t i = 1; read_entry(table, i, &entry); i++) {
        if (ELF64_ST_TYPE(entry.st_info) == STT_FILE)
            has_file = *name_of(table, &entry);
        else if (has_file && ELF64_ST_TYPE(entry.st_info) != STT_SECTION)
            return true;
    }
    return false;
}

Symbols *symbols_read(const ElfFile *file, const ElfFile *debug_file, SymbolKind kind)
{
    SymbolTable table = table_of_type(debug_file, SHT_SYMTAB);
    if (!table.entries.size)
        table = table_of_type(file, SHT_SYMTAB);
    if (!table.entries.size)
        table = table_of_type(file, SHT_DYNSYM);

    Symbols *symbols = g_new0(Symbols, 1);
    symbols->rows = g_array_new(FALSE, FALSE, sizeof(Symbol));
    symbols->is_complete = lists_source_files(&table);
    add_table(symbols, &table, kind);
    extents_sort(symbols->rows);
    drop_nested(symbols->rows);
    if (kind == SYMBOLS_CODE)
        add_stubs(symbols, file);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    g_array_unref(symbols->rows);
    g_free(symbols);
}

static bool is_version_of(const char *symbol, const char *name)
{
    while (*name && *symbol == *name) {
        symbol++;
        name++;
    }
    return !*name && (!*symbol || *symbol == '@');
}

void symbols_scan(const ElfFile *file, const char *const *names, uint64_t bias,
                  void (*found)(void *context, unsigned name, uint64_t address), void *context)
{
    /* A full table repeats the dynamic one. */
    SymbolTable table = table_of_type(file, SHT_SYMTAB);
    if (!table.entries.size)
        table = table_of_type(file, SHT_DYNSYM);
    Elf64_Sym entry;
    for (uint32_t i = 1; read_entry(&table, i, &entry); i++) {
        if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_shndx == SHN_UNDEF)
            continue;
        const char *symbol = name_of(&table, &entry);
        for (unsigned name = 0; names[name]; name++)
            if (is_version_of(symbol, names[name]))
                found(context, name, entry.st_value + bias);
    }
}

const Symbol *symbols_find(const Symbols *symbols, uint64_t address, Extent *around)
{
    return extents_find(symbols->rows, address, around);
}

const Symbol *symbols_next_alias(const Symbols *symbols, const Symbol *symbol)
{
    const Symbol *end = (const Symbol *)symbols->rows->data + symbols->rows->len;
    return symbol + 1 < end && symbol[1].extent.start == symbol->extent.start ? symbol + 1 : NULL;
}

/* Lower is better. Each term outweighs all that follow it. */
static uint64_t obscurity(const Symbol *symbol, const char *source_name)
{
    const char *name = symbol->name;
    const char *version = strchr(name, '@');
    bool is_obsolete = version && version[1] != '@';
    uint64_t score = MIN(strspn(name, "_"), 3);
    score = score * 2 + !symbol->is_global;
    score = score * 2 + is_obsolete;
    score = score * 2 + !(source_name && symbol_name_is(name, source_name));
    return score << 32 | strcspn(name, "@");
}

const Symbol *symbols_best_alias(const Symbols *symbols, const Symbol *first,
                                 const char *source_name)
{
    const Symbol *best = first;
    for (const Symbol *alias = first; alias; alias = symbols_next_alias(symbols, alias))
        if (obscurity(alias, source_name) < obscurity(best, source_name))
            best = alias;
    return best;
}

const Symbol *symbols_hot_part(const Symbols *symbols, const Symbol *symbol)
{
    const char *suffix = strstr(symbol->name, ".cold");
    if (!suffix)
        return symbol;
    size_t length = (size_t)(suffix - symbol->name);
    const Symbol *found = symbol;
    for (unsigned i = 0; i < symbols->rows->len; i++) {
        const Symbol *other = &g_array_index(symbols->rows, Symbol, i);
        if (other->is_stub || strncmp(other->name, symbol->name, length) != 0 ||
            other->name[length])
            continue;
        if (other->source_file == symbol->source_file || (!other->source_file && found == symbol))
            found = other;
    }
    return symbols_find(symbols, found->extent.start, NULL);
}
