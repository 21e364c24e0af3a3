#include "analysis/diff/kinship.h"

enum {
    MANY_CLUES = 8 /* fewer names may be shared by chance */
};

/* Which names speak for a program, from the most telling to the least. */
typedef enum {
    CLUES_IN_SOURCE,
    CLUES_IN_SYMBOLS,
    CLUES_IN_PATH,
    CLUE_KIND_COUNT
} ClueKind;

static void add_clue(GHashTable *clues, const Tables *tables, StringId id)
{
    static const char *const everywhere[] = {"",
                                             "main",
                                             "argc",
                                             "argv",
                                             "i",
                                             "j",
                                             "k",
                                             "n",
                                             "???",
                                             "frame_dummy",
                                             "register_tm_clones",
                                             "deregister_tm_clones",
                                             NULL};
    const char *name = tables_string(tables, id);
    if (*name != '_' && !g_str_has_prefix(name, "std::") && !strchr(name, '@') &&
        !g_strv_contains(everywhere, name))
        g_hash_table_add(clues, g_strdup(name));
}

static GHashTable *gather_clues(const Owners *owners, ClueKind kind)
{
    const Tables *tables = owners->tables;
    uint32_t program = owners->source->facts.program;
    GHashTable *clues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (kind == CLUES_IN_PATH) {
        g_hash_table_add(
            clues, g_path_get_basename(tables_string(tables, tables->objects.rows[program].path)));
        return clues;
    }
    for (const Owner *owner = owners->rows; owner < owners->rows + owners->count; owner++) {
        const Instruction *code = owner_instruction(owners, owner);
        const Function *function = &tables->functions.rows[code->function];
        const Variable *variable = &tables->variables.rows[owner->variable];
        /* A text trace has no lines, but only code with debug information has locals. */
        bool is_local = owner->variable && owner->segment == 'S';
        if (function->object != program ||
            (kind == CLUES_IN_SOURCE && !code->source.line && !is_local))
            continue;
        add_clue(clues, tables, function->name);
        if (kind == CLUES_IN_SOURCE && (variable->file || is_local))
            add_clue(clues, tables, variable_is_block(variable) ? variable->root : variable->name);
    }
    return clues;
}

static const char *build_id_of(const Owners *owners)
{
    const Tables *tables = owners->tables;
    return tables_string(tables, tables->objects.rows[owners->source->facts.program].build_id);
}

bool runs_are_related(const Owners *left, const Owners *right)
{
    if (*build_id_of(left) && strcmp(build_id_of(left), build_id_of(right)) == 0)
        return true;
    for (ClueKind kind = 0; kind < CLUE_KIND_COUNT; kind++) {
        g_autoptr(GHashTable) ours = gather_clues(left, kind);
        g_autoptr(GHashTable) theirs = gather_clues(right, kind);
        unsigned fewest = MIN(g_hash_table_size(ours), g_hash_table_size(theirs)), shared = 0;
        g_autofree void **names = g_hash_table_get_keys_as_array(ours, NULL);
        for (void **name = names; *name; name++)
            shared += g_hash_table_contains(theirs, *name);
        unsigned most = MAX(g_hash_table_size(ours), g_hash_table_size(theirs));
        if (fewest)
            return 2 * shared >= (shared >= MANY_CLUES || shared == fewest ? fewest : most);
    }
    return false;
}

/* From each name to the size of the largest. */
static GHashTable *sizes_of_globals(const Owners *owners)
{
    GHashTable *sizes = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Owner *owner = owners->rows; owner < owners->rows + owners->count; owner++) {
        const Variable *variable = &owners->tables->variables.rows[owner->variable];
        const char *name = tables_string(owners->tables, variable->name);
        if (variable->storage == STORAGE_STATIC &&
            variable->size > GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, name)))
            g_hash_table_insert(sizes, (char *)name, GSIZE_TO_POINTER(variable->size));
    }
    return sizes;
}

static gboolean has_another_size(void *name, void *size, void *sizes)
{
    return g_hash_table_contains(sizes, name) && g_hash_table_lookup(sizes, name) != size;
}

bool runs_resize_globals(const Owners *left, const Owners *right)
{
    g_autoptr(GHashTable) ours = sizes_of_globals(left);
    g_autoptr(GHashTable) theirs = sizes_of_globals(right);
    return g_hash_table_find(ours, has_another_size, theirs);
}
