#include "debuginfo/classes.h"

#include "debuginfo/outline.h"
#include "debuginfo/unit-map.h"

enum {
    MAX_UNITS_TRIED = 16
};

/* How the symbols of its member functions begin, after _ZN and any qualifier. */
static char *mangled_scope(const char *qualified_name)
{
    g_auto(GStrv) parts = g_strsplit(qualified_name, "::", -1);
    GString *mangled = g_string_new("");
    for (char **part = parts; *part; part++)
        g_string_append_printf(mangled, "%zu%s", strlen(*part), *part);
    return g_string_free(mangled, FALSE);
}

static DieRef search(Reader *reader, const char *qualified_name)
{
    g_autofree char *scope = mangled_scope(qualified_name);
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    const GArray *symbols = reader->functions->rows;
    DieRef found = {0};
    for (unsigned i = 0; i < symbols->len && !found.unit; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        const char *name = symbol->name;
        if (symbol->is_stub || !g_str_has_prefix(name, "_ZN") ||
            !g_str_has_prefix(name + 3 + (name[3] == 'K'), scope))
            continue;
        Unit *unit = unit_map_find_code(reader->unit_map, symbol->extent.start, NULL);
        if (unit && g_hash_table_size(tried) < MAX_UNITS_TRIED && g_hash_table_add(tried, unit))
            found = outline_find_class(outline_of(reader, unit), qualified_name);
    }
    return found;
}

DieRef classes_find_definition(Reader *reader, const Die *declaration)
{
    g_autofree char *name =
        outline_class_name(outline_of(reader, declaration->ref.unit), declaration);
    if (!name || strchr(name, '<') || g_str_has_prefix(name, "std::"))
        return (DieRef){0};
    const DieRef *known = g_hash_table_lookup(reader->classes, name);
    if (known)
        return *known;
    DieRef *found = g_new(DieRef, 1);
    *found = search(reader, name);
    g_hash_table_insert(reader->classes, g_steal_pointer(&name), found);
    return *found;
}

uint64_t classes_standard_size(Reader *reader, const Die *declaration)
{
    /* libstdc++'s ABI fixes these. */
    static const struct {
        const char *name;
        uint64_t size;
    } classes[] = {
#define TRAITS "<char, std::char_traits<char>"
#define ALLOCATOR ", std::allocator<char> >"
        {"std::__cxx11::basic_string" TRAITS ALLOCATOR, 32},
        {"std::__cxx11::basic_istringstream" TRAITS ALLOCATOR, 384},
        {"std::__cxx11::basic_ostringstream" TRAITS ALLOCATOR, 376},
        {"std::__cxx11::basic_stringstream" TRAITS ALLOCATOR, 392},
        {"std::basic_ifstream" TRAITS " >", 520},
        {"std::basic_ofstream" TRAITS " >", 512},
        {"std::basic_fstream" TRAITS " >", 528},
#undef TRAITS
#undef ALLOCATOR
    };
    g_autofree char *name =
        outline_class_name(outline_of(reader, declaration->ref.unit), declaration);
    for (unsigned i = 0; name && i < G_N_ELEMENTS(classes); i++)
        if (g_str_equal(name, classes[i].name))
            return classes[i].size;
    return 0;
}
