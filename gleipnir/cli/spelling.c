#include "cli/spelling.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdbool.h>

char *spell_grouped(uint64_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, number);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

char *spell_size(uint64_t bytes, SizeStyle style)
{
    static const char *const units[][2] = {
        {"", " B"}, {"K", " KiB"}, {"M", " MiB"}, {"G", " GiB"}, {"T", " TiB"}};
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1024;
    return g_strdup_printf("%" PRIu64 "%s", bytes, units[unit][style]);
}

char *spell_for_shell(const char *const *words)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
    GString *line = g_string_new(NULL);
    for (; *words; words++) {
        bool is_plain = **words && !(*words)[strspn(*words, plain)];
        g_autofree char *word = is_plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

char *spell_printable(const char *text, const char *unwanted)
{
    GString *result = g_string_new(NULL);
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(character) || g_unichar_iscntrl(character) ||
            strchr(unwanted, *text)) {
            g_string_append_printf(result, "%%%02X", (guchar)*text++);
        } else {
            g_string_append_unichar(result, character);
            text = g_utf8_next_char(text);
        }
    }
    return g_string_free(result, FALSE);
}

/* A spreadsheet would run it as a formula, or pandas would take it for a missing value. Quotes stop
 * neither. */
static bool would_be_misread(const char *text)
{
    static const char *const missing[] = {"#N/A", "#N/A N/A", "#NA", "1.#IND", "1.#QNAN",
                                          "<NA>", "N/A",      "NA",  "NULL",   "NaN",
                                          "None", "n/a",      "nan", "null",   NULL};
    char first = text[strspn(text, " ")];
    return (first && strchr("=+-@'", first)) || g_strv_contains(missing, text);
}

/* Always quoted, since DuckDB infers the quoting from the first rows. Spark escapes a quote with a
 * backslash and the others double it, so a field holds neither. */
void append_csv_text(GString *line, const char *text)
{
    g_autofree char *printable = spell_printable(text, "\"\\");
    if (*text)
        g_string_append_printf(line, "\"%s%s\"", would_be_misread(text) ? "'" : "", printable);
}

void append_json_text(GString *line, const char *text)
{
    g_autofree char *printable = spell_printable(text, "");
    json_auto_t *string = json_string(printable);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append(line, quoted);
}
