#include "names/labels.h"

enum {
    MAX_LABEL_MEMORY = 32 << 20
};

/* Only the parts that the path uses are stored and compared. */
typedef struct {
    uint32_t variable;
    uint32_t is_scalar;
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
    guint hash = key->variable * 31UL + key->path.offsets.start;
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
    for (const guchar *at = (const guchar *)name; *at && text->len < MAX_NAME_BYTES; at++) {
        if (*at <= ' ' || *at == '%' || *at == 0x7f)
            g_string_append_printf(text, "%%%02X", *at);
        else
            g_string_append_c(text, (char)*at);
    }
}

static Label *spell_label(Labels *labels, const LabelKey *key)
{
    const Tables *tables = labels->tables;
    const Variable *variable = &tables->variables.rows[key->variable];
    const Path *path = &key->path;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t gaps[MAX_PATH_PARTS + 1];
    if (key->variable) {
        g_string_append(text, variable->storage == STORAGE_LOCAL ? " L" : " G");
        g_string_append(text, key->is_scalar ? "V " : "S ");
        append_escaped(text, tables_string(tables, variable->name));
        path_spell(path, tables, append_escaped, text, gaps);
    }
    g_string_append_c(text, '\n');

    uint32_t count = 0;
    for (uint32_t i = 0; i < path->part_count; i++)
        count += !path->parts[i].member;
    gaps[count] = text->len;
    size_t bytes = sizeof(Label) + count * sizeof(LabelArray) + text->len + TEXT_PADDING;
    Label *label = g_malloc0(bytes);
    labels->memory += bytes + key_bytes(key);
    *label = (Label){key->variable,
                     count,
                     gaps[0],
                     path->offsets.start,
                     path->offsets.end - path->offsets.start,
                     memcpy(&label->arrays[count], text->str, text->len)};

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
            .lower_bound = array->lower_bound,
            .is_printed_later = array->flags & TYPE_HAS_INNER_DIMENSION,
            .following_bytes = gaps[n + 1] - gaps[n],
        };
        n++;
    }
    return label;
}

const Label *labels_find(Labels *labels, const Access *access)
{
    const Variable *variable = &labels->tables->variables.rows[access->variable];
    LabelKey key;
    memset(&key, 0, offsetof(LabelKey, path.parts));
    key.variable = access->variable;
    path_find(&key.path, labels->tables, variable->type, access->offset, access->size);
    if (variable->type)
        key.is_scalar = labels->tables->types.rows[variable->type].kind == TYPE_SCALAR;
    else if (key.variable && access->size >= variable->size)
        key.is_scalar = extent_narrow(&key.path.offsets, access->offset, 0, 1);

    Label *label = g_hash_table_lookup(labels->by_key, &key);
    if (!label) {
        label = spell_label(labels, &key);
        g_hash_table_insert(labels->by_key, g_memdup2(&key, key_bytes(&key)), label);
    }
    return label;
}
