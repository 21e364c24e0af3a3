#include "cli/block_paths.h"

bool has_block_path(Source *source, const gleipnir_access *access)
{
    if (source->has_typed_variables || !access->variable)
        return access->typing;
    size_t length;
    const char *label = source->label(source, access, &length);
    /* Only a block's label can have a third field. */
    return label[1] == '-' && memchr(label, ' ', length) != memrchr(label, ' ', length);
}

char *block_path_root(gleipnir_reader *reader, const gleipnir_access *access)
{
    const char *path = gleipnir_name(reader, access);
    path += strspn(path, "*");
    const char *end = path;
    /* A type's template arguments may hold anything. */
    for (int depth = 0; *end; end++) {
        if (!depth && (strchr("[.(%", *end) || g_str_has_prefix(end, "->")))
            break;
        depth += (*end == '<') - (*end == '>');
    }
    return g_strndup(path, end - path);
}
