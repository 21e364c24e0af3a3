#include "debuginfo/pointers/pointer-names.h"

enum {
    MAX_COMPONENTS = 3,
    MAX_NAME_SIZE = 200,
};

bool pointer_name_is_users(const char *name)
{
    return name && !(name[0] == '_' && (name[1] == '_' || g_ascii_isupper(name[1]))) &&
           !g_str_has_prefix(name, "_vptr");
}

static const char *last_components(const char *name)
{
    unsigned count = 0;
    for (const char *at = name + strlen(name); at > name; at--)
        if (strchr(".>%", at[-1]) && ++count == MAX_COMPONENTS)
            return at;
    return name;
}

static void append_index(char *name)
{
    if (*name && !g_str_has_suffix(name, "[][][]"))
        g_strlcat(name, "[]", MAX_NAME_SIZE);
}

const char *pointer_name_of_leaf(const Match *match, const Leaf *leaf)
{
    const View *view = &match->view;
    bool names_object = view->flags & (VIEW_OF_OBJECT | VIEW_OF_REFERENCE);
    if (names_object && (!leaf->length || !view->name))
        return view->name;
    char name[MAX_NAME_SIZE];
    g_strlcpy(name, view->name ? view->name : "", sizeof name);
    const char *joint = names_object || match->is_element ? "." : "->";
    if (match->is_element && !names_object)
        append_index(name);
    for (unsigned i = 0; i < leaf->length; i++) {
        if (!leaf->path[i]) {
            append_index(name);
            continue;
        }
        if (!pointer_name_is_users(leaf->path[i]))
            break;
        if (*name)
            g_strlcat(name, view->layout->type.unit->root.is_fortran ? "%" : joint, sizeof name);
        g_strlcat(name, leaf->path[i], sizeof name);
        joint = ".";
    }
    if (!*name || strlen(name) == sizeof name - 1)
        return NULL;
    return g_string_chunk_insert_const(view->layout->reader->pointer_names, last_components(name));
}
