#include "cache/host.h"

static char *read_entry(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, error) ? g_strstrip(text) : NULL;
}

static bool read_slot(const char *folder, unsigned *slot, GError **error)
{
    static const char *const types[] = {
        [HOLDS_BOTH] = "Unified", [HOLDS_DATA] = "Data", [HOLDS_CODE] = "Instruction"};
    g_autofree char *level = read_entry(folder, "level", error);
    g_autofree char *type = level ? read_entry(folder, "type", error) : NULL;
    uint64_t number;
    if (!type || !g_ascii_string_to_unsigned(level, 10, 1, NUMBERED_LEVELS, &number, error))
        return false;
    for (size_t holds = 0; holds < G_N_ELEMENTS(types); holds++)
        if (g_str_equal(type, types[holds])) {
            *slot = slot_of(number, holds);
            return true;
        }
    g_set_error(error, CACHE_ERROR, 0, "the type '%s' is unknown", type);
    return false;
}

static bool read_cache(const char *folder, Plan *plan, GError **error)
{
    g_autofree char *size = read_entry(folder, "size", error);
    g_autofree char *ways = size ? read_entry(folder, "ways_of_associativity", error) : NULL;
    g_autofree char *line = ways ? read_entry(folder, "coherency_line_size", error) : NULL;
    unsigned slot;
    if (!line || !read_slot(folder, &slot, error))
        return false;
    g_autofree char *text =
        g_strjoin(",", size, g_str_equal(ways, "0") ? "full" : ways, line, NULL);
    return notation_parse(text, false, &plan->slots[slot], error);
}

bool host_plan(const char *folder, Plan *plan, GError **error)
{
    *plan = (Plan){0};
    for (unsigned index = 0;; index++) {
        g_autofree char *path = g_strdup_printf("%s/index%u", folder, index);
        if (index && !g_file_test(path, G_FILE_TEST_IS_DIR))
            return true;
        if (!read_cache(path, plan, error)) {
            g_prefix_error(error, "%s describes no cache: ", path);
            return false;
        }
    }
}
