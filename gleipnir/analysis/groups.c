#include "analysis/groups.h"

#include "analysis/keys.h"

const char *const trait_names[TRAIT_COUNT + 1] = {"total",    "variable", "field",  "type",
                                                  "function", "line",     "thread", "path"};

struct Groups {
    const Owners *owners;
    Trait trait;
    GArray *rows;
    GArray *by_owner; /* its group plus 1, or 0 */
    GHashTable *numbers;
    GStringChunk *names;
    GString *name;
};

unsigned trait_details(Trait trait)
{
    static const unsigned details[TRAIT_COUNT] = {[BY_FIELD] = DETAIL_FIELD,
                                                  [BY_TYPE] = DETAIL_FIELD,
                                                  [BY_LINE] = DETAIL_CODE_LINE,
                                                  [BY_THREAD] = DETAIL_THREAD,
                                                  [BY_PATH] = DETAIL_PATH};
    return details[trait];
}

Groups *groups_new(const Owners *owners, Trait trait)
{
    Groups *groups = g_new(Groups, 1);
    *groups = (Groups){owners,
                       trait,
                       g_array_new(FALSE, FALSE, sizeof(Group)),
                       g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                       keys_new(),
                       g_string_chunk_new(4096),
                       g_string_new(NULL)};
    return groups;
}

void groups_free(Groups *groups)
{
    g_array_unref(groups->rows);
    g_array_unref(groups->by_owner);
    g_hash_table_unref(groups->numbers);
    g_string_chunk_free(groups->names);
    g_string_free(groups->name, TRUE);
    g_free(groups);
}

static Group variable_group(const Tables *tables, const Owner *owner)
{
    const Variable *variable = &tables->variables.rows[owner->variable];
    if (variable->name)
        return (Group){tables_string(tables, variable->name), {variable->file, variable->line}, 0};
    if (owner->kind == REFERENCE_FETCH)
        return (Group){.name = "(code)"};
    switch (owner->segment) {
    case 'S':
        return (Group){.name = "(stack)"};
    case 'G':
        return (Group){.name = "(static)"};
    case 'H':
        return (Group){.name = "(heap)"};
    case 'M':
        return (Group){.name = "(mapping)"};
    default:
        return (Group){.name = "(data)"};
    }
}

const char *function_name(const Tables *tables, uint32_t instruction)
{
    StringId name = tables->functions.rows[tables->instructions.rows[instruction].function].name;
    return name ? tables_string(tables, name) : "???";
}

char *spell_source_line(const Tables *tables, SourceLine source)
{
    if (!source.file || !source.line)
        return NULL;
    g_autofree char *file = g_path_get_basename(tables_string(tables, source.file));
    return g_strdup_printf("%s:%u", file, source.line);
}

static void spell_path(const Owners *owners, uint32_t path, GString *name)
{
    if (!path)
        return;
    const CallPath *last = &g_array_index(owners->paths, CallPath, path);
    spell_path(owners, last->caller, name);
    g_string_append(g_string_append(name, function_name(owners->tables, last->call)), " > ");
}

static Group describe(Groups *groups, const Owner *owner)
{
    const Owners *owners = groups->owners;
    const Tables *tables = owners->tables;
    const Field *field = owner_field(owners, owner);
    uint32_t instruction = tables->steps.rows[owner->step].instruction;
    SourceLine source = tables->instructions.rows[instruction].source;
    GString *name = g_string_truncate(groups->name, 0);
    switch (groups->trait) {
    case BY_VARIABLE:
        return variable_group(tables, owner);
    case BY_FIELD:
        return field->name ? (Group){.name = field->name} : variable_group(tables, owner);
    case BY_TYPE:
        if (field->type_name)
            return (Group){.name = field->type_name};
        return (Group){.name = owner->kind == REFERENCE_FETCH ? "(code)" : "(no type name)"};
    case BY_FUNCTION:
        return (Group){.name = function_name(tables, instruction)};
    case BY_LINE: {
        g_autofree char *line = spell_source_line(tables, source);
        if (line)
            return (Group){g_string_assign(name, line)->str, source, 0};
        g_string_printf(name, "(%s)", function_name(tables, instruction));
        return (Group){.name = name->str};
    }
    case BY_THREAD:
        g_string_printf(name, "%u", MAX(owner->thread, 1));
        return (Group){.name = name->str};
    case BY_PATH:
        spell_path(owners, owner->path, name);
        return (Group){.name = g_string_append(name, function_name(tables, instruction))->str};
    default:
        return (Group){.name = "total"};
    }
}

uint32_t groups_of(Groups *groups, uint32_t owner)
{
    if (owner >= groups->by_owner->len)
        g_array_set_size(groups->by_owner, groups->owners->count);
    uint32_t *known = &g_array_index(groups->by_owner, uint32_t, owner);
    if (*known)
        return *known - 1;
    Group group = describe(groups, &groups->owners->rows[owner]);
    group.name = g_string_chunk_insert_const(groups->names, group.name);
    group.owner = owner;
    uintptr_t name = (uintptr_t)group.name;
    uint32_t number =
        keys_number(groups->numbers, KEY(name, name >> 32, group.source.file, group.source.line));
    if (number == groups->rows->len)
        g_array_append_val(groups->rows, group);
    *known = number + 1;
    return number;
}

uint32_t groups_count(const Groups *groups)
{
    return groups->rows->len;
}

const Group *groups_get(const Groups *groups, uint32_t group)
{
    return &g_array_index(groups->rows, Group, group);
}
