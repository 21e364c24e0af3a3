#include "names/labels.h"

#include "names/typing.h"

enum {
    MAX_LABEL_MEMORY = 32 << 20
};

/* Only the parts that the path uses are stored and compared. */
typedef struct {
    uint32_t variable;
    uint32_t typing;
    uint32_t root;         /* the variable whose root starts a block's path */
    uint32_t is_single;    /* a scalar variable, or a block's path that starts at one object */
    int64_t pointer_index; /* by pointer: which object from there on, and where in it */
    uint64_t pointer_offset;
    uint64_t has_unknown_index;
    Path path;
} LabelKey;

struct Labels {
    const Tables *tables;
    GHashTable *by_key;
    size_t memory;
};

static size_t key_bytes(const LabelKey *key)
{
    return offsetof(LabelKey, path.parts) + key->path.part_count * sizeof(PathPart);
}

static guint hash_key(const void *data)
{
    const LabelKey *key = data;
    guint hash = (key->variable * 31UL + key->root) * 31 + key->path.offsets.start;
    for (uint32_t i = 0; i < key->path.part_count; i++)
        hash = hash * 1000003 + key->path.parts[i].member + key->path.parts[i].offsets.start;
    return hash;
}

static gboolean keys_are_equal(const void *a, const void *b)
{
    return key_bytes(a) == key_bytes(b) && memcmp(a, b, key_bytes(a)) == 0;
}

Labels *labels_new(const Tables *tables)
{
    Labels *labels = g_new(Labels, 1);
    *labels = (Labels){tables, g_hash_table_new_full(hash_key, keys_are_equal, g_free, g_free), 0};
    return labels;
}

void labels_free(Labels *labels)
{
    g_hash_table_unref(labels->by_key);
    g_free(labels);
}

bool labels_trim(Labels *labels)
{
    if (labels->memory < MAX_LABEL_MEMORY)
        return false;
    g_hash_table_remove_all(labels->by_key);
    labels->memory = 0;
    return true;
}

void append_escaped(GString *text, const char *name)
{
    for (const guchar *at = (const guchar *)name; *at && text->len < MAX_NAME_BYTES;) {
        size_t plain = 0;
        while (at[plain] > ' ' && at[plain] != '%' && at[plain] != 0x7f)
            plain++;
        if (plain)
            g_string_append_len(text, (const char *)at,
                                (gssize)MIN(plain, MAX_NAME_BYTES - text->len));
        else
            g_string_append_printf(text, "%%%02X", *at);
        at += MAX(plain, 1);
    }
}

static char block_kind_of(const Variable *variable)
{
    if (variable->storage == STORAGE_MAPPING)
        return 'M';
    return variable->storage == STORAGE_HEAP ? 'H' : '\0';
}

static bool has_named_member(const Tables *tables, const Path *path)
{
    for (uint32_t i = 0; i < path->part_count; i++)
        if (!path->parts[i].member || tables->members.rows[path->parts[i].member].name)
            return true;
    return false;
}

/* ` rows[].sum`, ` leaf->hits` or ` *count`. An index that need not count from the pointer counts
 * from the block's start, so such a path starts with the type's name. */
static void spell_block_path(const Tables *tables, const LabelKey *key, GString *text, size_t *gaps)
{
    const Variable *root = &tables->variables.rows[key->root];
    const Type *pointee = &tables->types.rows[tables->types.rows[root->type].element];
    StringId name = root->root && (key->typing != GLEIPNIR_AS_ARRAY || !pointee->name)
                        ? root->root
                        : pointee->name;
    bool is_fortran = pointee->flags & TYPE_FORTRAN;
    g_string_append(
        text, key->is_single && !is_fortran && !has_named_member(tables, &key->path) ? " *" : " ");
    append_escaped(text, name ? tables_string(tables, name) : "_");
    if (key->has_unknown_index)
        g_string_append(text, is_fortran ? "(:)" : "[]");
    path_spell(&key->path, tables, key->is_single, append_escaped, text, gaps);
}

static Label *spell_label(Labels *labels, const LabelKey *key)
{
    const Tables *tables = labels->tables;
    const Variable *variable = &tables->variables.rows[key->variable];
    const Path *path = &key->path;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t gaps[MAX_PATH_PARTS + 1];
    size_t site_bytes = 0;
    if (block_kind_of(variable)) {
        append_escaped(g_string_append_c(text, ' '), tables_string(tables, variable->name));
        site_bytes = g_string_append_c(text, '.')->len;
        if (key->typing)
            spell_block_path(tables, key, text, gaps);
    } else if (key->variable) {
        g_string_append(text, variable->storage == STORAGE_LOCAL ? " L" : " G");
        g_string_append(text, key->is_single ? "V " : "S ");
        append_escaped(text, tables_string(tables, variable->name));
        path_spell(path, tables, false, append_escaped, text, gaps);
    }
    g_string_append_c(text, '\n');

    uint32_t count = 0;
    for (uint32_t i = 0; i < path->part_count; i++)
        count += !path->parts[i].member;
    gaps[count] = text->len;
    size_t bytes = sizeof(Label) + count * sizeof(LabelArray) + text->len + TEXT_PADDING;
    Label *label = g_malloc0(bytes);
    labels->memory += bytes + key_bytes(key);
    *label = (Label){
        .variable = key->variable,
        .typing = key->typing,
        .block_kind = block_kind_of(variable),
        .site_bytes = site_bytes,
        .offset_mask = key->typing == GLEIPNIR_BY_POINTER ? 0 : UINT64_MAX,
        .fixed_offset = key->pointer_offset,
        .array_count = count,
        .leading_bytes = gaps[0] - site_bytes,
        .start = path->offsets.start,
        .span = path->offsets.end - path->offsets.start,
        .text = memcpy(&label->arrays[count], text->str, text->len),
    };

    for (uint32_t i = 0, n = 0; i < path->part_count; i++) {
        const PathPart *part = &path->parts[i];
        if (part->member)
            continue;
        const Type *array = &tables->types.rows[part->type];
        uint64_t stride = tables->types.rows[array->element].size;
        label->arrays[n] = (LabelArray){
            .start = part->offsets.start,
            .span = part->offsets.end - part->offsets.start,
            .origin = part->origin,
            .stride = stride,
            .reciprocal = INT64_MAX / stride + 1,
            .lower_bound = (int64_t)((uint64_t)array->lower_bound + (n ? 0 : key->pointer_index)),
            .is_printed_later = array->flags & TYPE_HAS_INNER_DIMENSION,
            .following_bytes = gaps[n + 1] - gaps[n],
        };
        n++;
    }
    return label;
}

/* These two return the type that the path starts from. */
static uint32_t find_block_path(const Tables *tables, const Access *access, LabelKey *key)
{
    const Instruction *instruction =
        &tables->instructions.rows[tables->steps.rows[access->site].instruction];
    key->typing = access->typing;
    key->root = access->typing == GLEIPNIR_BY_ALLOCATION ? access->variable : instruction->pointer;
    const Variable *root = &tables->variables.rows[key->root];
    uint32_t pointee = tables->types.rows[root->type].element;
    int64_t size = (int64_t)(MAX(tables->types.rows[pointee].size, 1) & INT64_MAX);
    uint64_t offset = access->offset;

    key->is_single = root->size || access->typing == GLEIPNIR_AS_OBJECT;
    if (access->typing == GLEIPNIR_BY_POINTER) {
        int64_t distance = instruction->pointer_offset;
        if (distance < 0 || instruction->pointer_stride || !type_is_flexible(tables, pointee))
            key->pointer_index = distance / size - (distance % size < 0);
        offset = key->pointer_offset = distance - (uint64_t)key->pointer_index * size;
        key->has_unknown_index = instruction->pointer_stride != 0;
        key->pointer_index *= !key->has_unknown_index;
        key->is_single = !key->pointer_index && !key->has_unknown_index;
    }
    key->is_single &= tables->types.rows[pointee].kind != TYPE_ARRAY;
    uint32_t type = key->is_single || key->has_unknown_index ? pointee : root->type;
    path_find(&key->path, tables, type, offset, access->size);
    return type;
}

static uint32_t find_variable_path(const Tables *tables, const Access *access, LabelKey *key)
{
    const Variable *variable = &tables->variables.rows[access->variable];
    uint32_t type = block_kind_of(variable) ? 0 : variable->type;
    path_find(&key->path, tables, type, access->offset, access->size);
    if (type)
        key->is_single = tables->types.rows[type].kind == TYPE_SCALAR;
    else if (variable->storage != STORAGE_LOCAL && variable->storage <= STORAGE_THREAD &&
             access->size >= variable->size)
        key->is_single = extent_narrow(&key->path.offsets, access->offset, 0, 1);
    return type;
}

static uint32_t find_key(const Tables *tables, const Access *access, LabelKey *key)
{
    memset(key, 0, offsetof(LabelKey, path.parts));
    key->variable = access->variable;
    return access->typing ? find_block_path(tables, access, key)
                          : find_variable_path(tables, access, key);
}

uint32_t label_path(const Tables *tables, const Access *access, Path *path)
{
    LabelKey key;
    uint32_t type = find_key(tables, access, &key);
    memcpy(path, &key.path, key_bytes(&key) - offsetof(LabelKey, path));
    return type;
}

const Label *labels_find(Labels *labels, const Access *access)
{
    LabelKey key;
    find_key(labels->tables, access, &key);
    Label *label = g_hash_table_lookup(labels->by_key, &key);
    if (!label) {
        label = spell_label(labels, &key);
        g_hash_table_insert(labels->by_key, g_memdup2(&key, key_bytes(&key)), label);
    }
    return label;
}
