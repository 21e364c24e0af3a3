#include "debuginfo/symbol-names.h"

#include <fnmatch.h>
#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

#define MODULE_SEPARATOR "_MOD_"

/* clang calls a function's static function.name, so a variable keeps a suffix such as .part. */
static bool is_variable_suffix(const char *part)
{
    static const char *const suffixes[] = {"lto_priv", "llvm", "__uniq", NULL};
    return g_ascii_isdigit(*part) || g_strv_contains(suffixes, part);
}

static bool is_clone_suffix(const char *part)
{
    static const char *const suffixes[] = {"cold",       "part",        "constprop", "isra",
                                           "localalias", "specialized", NULL};
    return is_variable_suffix(part) || g_strv_contains(suffixes, part);
}

/* Without its version and the compiler's suffixes. */
static char *undecorated(const char *symbol, bool (*is_suffix)(const char *part))
{
    char *name = g_strndup(symbol, strcspn(symbol, "@"));
    char *dot = strrchr(name, '.');
    for (; dot && dot != name && is_suffix(dot + 1); dot = strrchr(name, '.'))
        *dot = '\0';
    return name;
}

static void erase_all(GString *text, const char *opening, const char *closing)
{
    for (const char *start = strstr(text->str, opening); start; start = strstr(start, opening)) {
        const char *end = strstr(start, closing);
        if (!end)
            return;
        g_string_erase(text, start - text->str, end - start + (gssize)strlen(closing));
    }
}

bool symbol_name_is_in_fortran_module(const char *symbol)
{
    return g_str_has_prefix(symbol, "__") && g_ascii_islower(symbol[2]) &&
           strstr(symbol, MODULE_SEPARATOR);
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

/* A space matters only between words, as in operator_new, and in operator<_<int>. */
static void remove_spaces(GString *text)
{
    size_t kept = 0;
    for (const char *at = text->str; *at; at++) {
        if (*at != ' ' || !kept)
            text->str[kept++] = *at;
        else if ((is_in_word(text->str[kept - 1]) && is_in_word(at[1])) || at[1] == '<')
            text->str[kept++] = '_';
    }
    g_string_truncate(text, kept);
}

/* Frees the string, and returns its text. */
static char *shortened(GString *text)
{
    erase_all(text, "(anonymous namespace)::", "::");
    remove_spaces(text);
    g_string_replace(text, "std::__cxx11::", "std::", 0);
    g_string_replace(text, "std::basic_string<char,std::char_traits<char>,std::allocator<char>>",
                     "std::string", 0);
    return g_string_free(text, FALSE);
}

char *symbol_name_of_type(const char *name)
{
    return name ? shortened(g_string_new(name)) : NULL;
}

static char *demangled(const char *name)
{
    if (symbol_name_is_in_fortran_module(name)) {
        const char *separator = strstr(name, MODULE_SEPARATOR);
        return g_strdup_printf("%.*s::%s", (int)(separator - name - 2), name + 2,
                               separator + strlen(MODULE_SEPARATOR));
    }
    g_autofree char *plain = cplus_demangle_v3(name, DMGL_ANSI);
    if (!plain)
        return g_strdup(name);
    GString *text = g_string_new(plain);
    erase_all(text, "[abi:", "]");
    return shortened(text);
}

char *symbol_name_of_function(const char *symbol)
{
    static const char glibc_internal[] = "__GI_";
    if (g_str_has_prefix(symbol, glibc_internal))
        symbol += strlen(glibc_internal);
    g_autofree char *name = undecorated(symbol, is_clone_suffix);
    return demangled(name);
}

static bool is_made_up(const char *symbol)
{
    /* gcc's constants have two numbers, where a function's static named A or C has one. */
    static const char *const patterns[] = {
        ".*",
        "_ZT*",
        "_ZG*",
        "CSWTCH.*",
        "DW.ref.*",
        "switch.table.*",
        "jumptable.*",
        "__const.*",
        "__compound_literal.*",
        "__dso_handle",
        "__abi_tag",
        "_DYNAMIC",
        "_GLOBAL_OFFSET_TABLE_",
        "[AC].[0-9]*.[0-9]*",
        "options.[0-9]*.[0-9]*",
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (fnmatch(patterns[i], symbol, 0) == 0)
            return true;
    return false;
}

char *symbol_name_of_variable(const char *symbol)
{
    const char *private_suffix = strstr(symbol, ".lto_priv.");
    g_autofree char *original =
        g_strndup(symbol, private_suffix ? (size_t)(private_suffix - symbol) : strlen(symbol));
    if (is_made_up(original))
        return NULL;
    g_autofree char *name = undecorated(symbol, is_variable_suffix);
    /* A function's static is function.name from clang, and function()::name in C++. */
    const char *dot = strrchr(name, '.');
    if (dot)
        return g_strdup(dot + 1);
    g_autofree char *qualified = demangled(name);
    const char *scope = g_str_has_prefix(name, "_ZZ") ? g_strrstr(qualified, "::") : NULL;
    return g_strdup(scope ? scope + 2 : qualified);
}

bool symbol_name_is(const char *symbol, const char *name)
{
    size_t length = strcspn(symbol, "@.");
    return strncmp(symbol, name, length) == 0 && name[length] == '\0';
}
