#include "analysis/fields.h"

#include "analysis/keys.h"
#include "names/labels.h"

struct Fields {
    Source *source;
    GArray *rows;
    GHashTable *by_members;
    GHashTable *by_name; /* for a text trace */
    GStringChunk *names;
    GString *name;
};

Fields *fields_new(Source *source, GArray *rows)
{
    Fields *fields = g_new(Fields, 1);
    *fields = (Fields){source,
                       g_array_set_size(rows, 1),
                       keys_new(),
                       g_hash_table_new(g_str_hash, g_str_equal),
                       g_string_chunk_new(4096),
                       g_string_new(NULL)};
    keys_number(fields->by_members, KEY(0));
    return fields;
}

void fields_free(Fields *fields)
{
    g_hash_table_unref(fields->by_members);
    g_hash_table_unref(fields->by_name);
    g_string_chunk_free(fields->names);
    g_string_free(fields->name, TRUE);
    g_free(fields);
}

static uint32_t type_after(const Tables *tables, const PathPart *part)
{
    return part->member ? tables->members.rows[part->member].type
                        : tables->types.rows[part->type].element;
}

static uint64_t stride_of(const Tables *tables, const PathPart *array)
{
    return tables->types.rows[type_after(tables, array)].size;
}

static Stripes stripes_in(Extent all, Extent first, uint64_t stride)
{
    uint64_t bytes = first.end - first.start;
    if (bytes >= stride)
        return (Stripes){all.start, all.end - all.start, 0, 1};
    /* Beyond this, the fraction is no longer exact. */
    uint64_t span = MIN(all.end - MIN(first.start, all.end), INT64_MAX / stride);
    uint64_t reciprocal = UINT64_MAX / stride + 1;
    return (Stripes){first.start, span, reciprocal, bytes * reciprocal};
}

/* The stripes repeat with the last array before the path's last member. Each extent in a path
 * counts from the element of the array before it. */
static Stripes stripes_of(const Tables *tables, const Path *path, uint64_t offset)
{
    uint32_t end = path->part_count;
    if (end && tables->types.rows[type_after(tables, &path->parts[end - 1])].kind == TYPE_SCALAR)
        while (end && !path->parts[end - 1].member)
            end--;
    Extent inner = end < path->part_count ? path->parts[end].offsets : path->offsets;

    Extent all = EXTENT_ALL;
    uint64_t element = 0;
    uint64_t origin = 0;
    uint64_t stride = 0;
    for (uint32_t i = 0; i < end; i++) {
        const PathPart *part = &path->parts[i];
        if (part->member)
            continue;
        if (!i || part[-1].member) {
            extent_narrow(&all, offset, element + part->offsets.start,
                          element + MIN(part->offsets.end, UINT64_MAX - element));
            origin = element + part->origin;
        }
        stride = stride_of(tables, part);
        element = offset - (offset - origin) % stride;
    }
    if (!stride)
        return stripes_in(inner, inner, 0);
    if (all.start > origin + inner.start)
        origin += (all.start - origin - inner.start + stride - 1) / stride * stride;
    return stripes_in(all, (Extent){origin + inner.start, origin + inner.end}, stride);
}

/* `type.member`. A struct without a name goes by the member that holds it. */
static void name_field(Fields *fields, const Path *path, uint32_t last, Field *field)
{
    const Tables *tables = fields->source->tables;
    uint32_t first = last;
    while (first &&
           (!path->parts[first].member || !tables->types.rows[path->parts[first].type].name))
        first--;
    const Type *type = &tables->types.rows[path->parts[first].type];
    bool has_name = path->parts[first].member && type->name;
    field->type_name = has_name ? tables_string(tables, type->name) : "(anonymous)";
    g_string_assign(fields->name, field->type_name);
    for (uint32_t i = first; i <= last; i++) {
        StringId name = tables->members.rows[path->parts[i].member].name;
        if (name)
            g_string_append_printf(fields->name, ".%s", tables_string(tables, name));
    }
    field->name = g_string_chunk_insert_const(fields->names, fields->name->str);
}

static uint32_t find_by_type(Fields *fields, const Access *access, Stripes *same)
{
    const Tables *tables = fields->source->tables;
    Path path;
    Field field = {.type = label_path(tables, access, &path)};
    if (field.type && access->typing != GLEIPNIR_BY_POINTER)
        *same = stripes_of(tables, &path, access->offset);

    uint32_t last = 0;
    uint32_t way = 0;
    for (uint32_t i = 0; i < path.part_count; i++) {
        const PathPart *part = &path.parts[i];
        way = way * 31 + part->member;
        if (part->member && !field.outer_member) {
            field.outer_type = part->type;
            field.outer_member = part->member;
        }
        if (tables->members.rows[part->member].name) {
            field.type = part->type;
            field.member = part->member;
            last = i;
        } else if (!field.member) {
            field.type = type_after(tables, part);
        }
    }
    uint32_t id =
        keys_number(fields->by_members, KEY(field.type, field.member, field.outer_member, way));
    if (id < fields->rows->len)
        return id;
    StringId type_name = tables->types.rows[field.type].name;
    if (field.member)
        name_field(fields, &path, last, &field);
    else if (type_name)
        field.type_name = tables_string(tables, type_name);
    g_array_append_val(fields->rows, field);
    return id;
}

/* A text trace has no types, so the path without its indexes stands in. */
static uint32_t find_by_label(Fields *fields, const Access *access)
{
    size_t length;
    const char *label = fields->source->label(fields->source, access, &length);
    const char *end = label + length;
    const char *at = memrchr(label, ' ', length);
    bool is_bare_block = length > 1 && label[1] == '-' && at == memchr(label, ' ', length);
    if (!at || is_bare_block)
        return 0;
    GString *name = g_string_truncate(fields->name, 0);
    bool has_member = false;
    for (int depth = 0; ++at < end;) {
        depth += *at == '[' || *at == '(';
        has_member |=
            *at == '.' || (*at == '>' && at[-1] == '-') || (*at == '%' && g_ascii_isalpha(at[1]));
        if (!depth)
            g_string_append_c(name, *at);
        depth -= depth && (*at == ']' || *at == ')');
    }
    uint32_t id =
        has_member ? GPOINTER_TO_UINT(g_hash_table_lookup(fields->by_name, name->str)) : 0;
    if (id || !has_member)
        return id;
    char *kept = g_string_chunk_insert(fields->names, name->str);
    g_hash_table_insert(fields->by_name, kept, GUINT_TO_POINTER(fields->rows->len));
    return g_array_append_vals(fields->rows, &(Field){.name = kept}, 1)->len - 1;
}

uint32_t fields_find(Fields *fields, const Access *access, Stripes *same)
{
    *same = EVERY_OFFSET;
    if (!access->variable)
        return 0;
    if (fields->source->has_typed_variables)
        return find_by_type(fields, access, same);
    same->span = 0;
    return find_by_label(fields, access);
}
