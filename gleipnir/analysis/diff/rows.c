#include "analysis/diff/rows.h"

#include "analysis/keys.h"

typedef struct {
    const char *function; /* the first by name, if it was inlined into several */
    uint64_t looks;
} CodeLine;

static uint64_t bit_for(uint64_t hash)
{
    return UINT64_C(1) << (hash * HASH_MULTIPLIER >> 58);
}

static uint64_t bit_for_text(const Tables *tables, StringId text)
{
    return text ? bit_for(g_str_hash(tables_string(tables, text))) : 0;
}

/* From a Key of file and line. An instruction's first bytes are its operation, and hold no address.
 */
static GHashTable *survey_lines(const Tables *tables)
{
    GHashTable *lines = g_hash_table_new_full(key_hash, keys_are_equal, g_free, g_free);
    for (uint32_t i = 1; i < tables->instructions.count; i++) {
        const Instruction *code = &tables->instructions.rows[i];
        const Key *key = KEY(code->source.file, code->source.line);
        CodeLine *line = g_hash_table_lookup(lines, key);
        if (!line)
            g_hash_table_insert(lines, g_memdup2(key, sizeof *key), line = g_new0(CodeLine, 1));
        if (!line->function || strcmp(function_name(tables, i), line->function) < 0)
            line->function = function_name(tables, i);
        line->looks |=
            bit_for(code->length << 16 | code->bytes[0] << 8 | (code->length > 2) * code->bytes[1]);
    }
    return lines;
}

static void identify_variable(RunRow *row, const Owners *owners, const Owner *owner,
                              const CodeLine *line)
{
    const Tables *tables = owners->tables;
    const Variable *variable = &tables->variables.rows[owner->variable];
    g_autofree char *suffix = g_strdup_printf("_%u", variable->line);
    const char *offset = g_strrstr(row->name, "_0x");
    if (variable_is_block(variable) && variable->line && g_str_has_suffix(row->name, suffix)) {
        row->stem = g_strdup("");
        row->function = g_strdup(line ? line->function : "");
    } else if (variable_is_block(variable) && offset) {
        row->stem = g_strndup(row->name, offset + 1 - row->name);
        row->line = g_ascii_strtoull(offset + 1, NULL, 16);
    } else if (variable->storage == STORAGE_LOCAL && owner->variable) {
        row->function =
            g_strdup(function_name(tables, tables->steps.rows[owner->step].instruction));
    }
}

static RunRow describe(const Owners *owners, Trait by, const Group *group, GHashTable *lines)
{
    const Owner *owner = &owners->rows[group->owner];
    const CodeLine *line = g_hash_table_lookup(lines, KEY(group->source.file, group->source.line));
    const char *path = tables_string(owners->tables, group->source.file);
    RunRow row = {.name = g_strdup(group->name),
                  .file = *path ? g_path_get_basename(path) : g_strdup(""),
                  .line = group->source.line};
    if (by == BY_LINE && row.line) {
        row.stem = g_strdup("");
        row.function = g_strdup(line->function);
        row.looks = line->looks;
    } else if (by == BY_VARIABLE || (by == BY_FIELD && !owner_field(owners, owner)->name)) {
        row.source = spell_source_line(owners->tables, group->source);
        identify_variable(&row, owners, owner, line);
    }
    row.stem = row.stem ? row.stem : g_strdup(row.name);
    row.function = row.function ? row.function : g_strdup("");
    return row;
}

static uint64_t looks_of(const Owners *owners, Trait by, const Owner *owner)
{
    const Tables *tables = owners->tables;
    const Variable *variable = &tables->variables.rows[owner->variable];
    uint64_t looks =
        bit_for_text(tables, variable_is_block(variable) ? variable->root : variable->name);
    if (by == BY_LINE || variable->root)
        return looks;
    return looks |
           bit_for_text(tables,
                        tables->functions.rows[owner_instruction(owners, owner)->function].name);
}

static void row_clear(void *data)
{
    RunRow *row = data;
    g_free(row->name);
    g_free(row->source);
    g_free(row->stem);
    g_free(row->function);
    g_free(row->file);
}

GArray *run_rows_new(const Owners *owners, Trait by, const Replays *replays, unsigned placements)
{
    g_autoptr(Groups) groups = groups_new(owners, by);
    g_autoptr(GHashTable) lines = survey_lines(owners->tables);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(RunRow));
    g_array_set_clear_func(rows, row_clear);
    for (uint32_t owner = 0; owner < owners->count; owner++) {
        uint32_t group = groups_of(groups, owner);
        if (group == rows->len) {
            RunRow added = describe(owners, by, groups_get(groups, group), lines);
            g_array_append_val(rows, added);
        }
        RunRow *row = &g_array_index(rows, RunRow, group);
        row->accesses += replays_data_accesses(replays, owner);
        row->looks |= looks_of(owners, by, &owners->rows[owner]);
    }
    size_t width = placements + 1;
    g_autofree uint64_t *misses = g_new0(uint64_t, rows->len * width);
    for (unsigned n = 0; n < width; n++)
        for (uint32_t owner = 0; owner < owners->count; owner++)
            misses[groups_of(groups, owner) * width + n] += replays_misses(replays, n, owner);
    for (unsigned i = 0; i < rows->len; i++)
        g_array_index(rows, RunRow, i).misses = spread_of(misses + i * width, placements);
    return rows;
}
