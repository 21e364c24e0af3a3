#include "analysis/what_if/change.h"

#define MAX_NUMBER (UINT64_C(1) << 32)

typedef struct {
    const char *name;
    const char *form;
    bool takes_members;
    unsigned least;
    unsigned most;
} Grammar;

static const Grammar grammars[CHANGE_COUNT] = {
    {"reorder", "STRUCT=MEMBER,...", true, 1, G_MAXUINT},
    {"split", "STRUCT=MEMBER,...", true, 1, G_MAXUINT},
    {"soa", "STRUCT", true, 0, 0},
    {"separate", "STRUCT=MEMBER,...", true, 1, G_MAXUINT},
    {"pad", "STRUCT=BYTES", false, 1, 1},
    {"align", "STRUCT=BYTES", false, 1, 1},
    {"move", "VARIABLE=BYTES", false, 1, 1},
    {"realign", "VARIABLE=BYTES", false, 1, 1},
    {"stagger", "VARIABLE=BYTES", false, 1, 1},
    {"pad-rows", "VARIABLE=BYTES[,ROW_BYTES]", false, 1, 2},
    {"transpose", "VARIABLE[=ROW_BYTES,ROWS[,LINE]]", false, 0, 3},
};

static void change_free(void *data)
{
    Change *change = data;
    g_free(change->text);
    g_free(change->subject);
    g_strfreev(change->members);
    g_free(change);
}

static bool refuse(const Change *change, const char *cause, GError **error)
{
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "'%s': %s; write %s:%s",
                change->text, cause, grammars[change->verb].name, grammars[change->verb].form);
    return false;
}

static bool parse_verb(Change *change, const char *word, GError **error)
{
    g_autoptr(GString) verbs = g_string_new(NULL);
    for (change->verb = 0; change->verb < CHANGE_COUNT; change->verb++) {
        if (g_ascii_strcasecmp(word, grammars[change->verb].name) == 0)
            return true;
        g_string_append_printf(verbs, " %s:", grammars[change->verb].name);
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "'%s': a change starts with one of%s", change->text, verbs->str);
    return false;
}

static bool parse_arguments(Change *change, const char *text, GError **error)
{
    const Grammar *grammar = &grammars[change->verb];
    change->members = g_strsplit(text, ",", 0);
    unsigned count = g_strv_length(change->members);
    if (count < grammar->least || count > grammar->most ||
        (change->verb == CHANGE_TRANSPOSE && count == 1))
        return refuse(change, "the number of arguments is wrong", error);
    for (unsigned i = 0; i < count; i++) {
        const char *word = g_strstrip(change->members[i]);
        uint64_t least = change->verb != CHANGE_MOVE;
        if (!grammar->takes_members &&
            !g_ascii_string_to_unsigned(word, 10, least, MAX_NUMBER, &change->numbers[i], NULL))
            return refuse(change, "an argument is no whole number from 1 to 4294967296", error);
    }
    uint64_t first = change->numbers[0];
    if ((change->verb == CHANGE_ALIGN || change->verb == CHANGE_REALIGN) && first & (first - 1))
        return refuse(change, "an alignment is a power of two", error);
    return true;
}

static bool parse_change(Change *change, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(change->text, ":", 2);
    if (!parse_verb(change, g_strstrip(halves[0]), error))
        return false;
    change->subject = g_strdup(halves[1] ? halves[1] : "");
    char *arguments = strrchr(change->subject, '=');
    if (arguments)
        *arguments++ = '\0';
    if (!parse_arguments(change, arguments ? g_strstrip(arguments) : "", error))
        return false;
    char *at = strrchr(change->subject, '@');
    uint64_t line;
    if (at && g_ascii_string_to_unsigned(g_strstrip(at + 1), 10, 1, UINT32_MAX, &line, NULL)) {
        change->declared_at = line;
        *at = '\0';
    }
    return *g_strstrip(change->subject) || refuse(change, "it has no subject", error);
}

GPtrArray *changes_parse(const char *text, GError **error)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(change_free);
    g_auto(GStrv) pieces = g_strsplit(text, ";", 0);
    for (char **piece = pieces; *piece; piece++) {
        if (!*g_strstrip(*piece))
            continue;
        Change *change = g_new0(Change, 1);
        change->text = g_strdup(*piece);
        g_ptr_array_add(changes, change);
        if (!parse_change(change, error))
            return NULL;
    }
    if (changes->len)
        return g_steal_pointer(&changes);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "no change is given");
    return NULL;
}
