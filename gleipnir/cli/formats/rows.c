/* Readers infer a column's type from its first rows. So an unknown line is 0 and unknown text is
 * empty, and an address is a signed 64-bit number, the widest that they all keep exact. */
#include "cli/formats/rows.h"

#include "cli/formats/snippets.h"
#include "reader/source.h"

/* What a byte says of the name that holds it. */
enum {
    IN_PATH = 1,
    NEEDS_CARE = 2
};

/* Each snippet runs on to the start of the next value. */
typedef struct {
    gleipnir_reader *reader;
    Source *source;
    const RowStyle *style;
    GString *scratch;
    GArray *fixed;     /* by FixedSnippet */
    GArray *segments;  /* by letter */
    GArray *sites;     /* function, file and line */
    GArray *variables; /* the variable */
    GArray *scalars;   /* the name, when it is the variable's */
    uint8_t classes[UINT8_MAX + 1];
} Rows;

/* After one for each kind. */
typedef enum {
    BEFORE_SIZE = GLEIPNIR_INSTRUCTION + 1,
    BEFORE_THREAD,
    ROW_END
} FixedSnippet;

static void set_field(Rows *rows, Snippet *snippet, const char *before, const char *text,
                      const char *after)
{
    rows->style->append_text(g_string_assign(rows->scratch, before), text ? text : "");
    snippet_set(snippet, g_string_append(rows->scratch, after)->str);
}

void *rows_start(gleipnir_reader *reader, const RowStyle *style)
{
    static const char *const kinds[] = {"L", "S", "M", "I"};
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){
        reader,         reader_source(reader), style,          g_string_new(NULL), snippets_new(),
        snippets_new(), snippets_new(),        snippets_new(), snippets_new(),     {0}};
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        set_field(rows, snippets_at(rows->fixed, kind), style->before_op, kinds[kind],
                  style->before_address);
    snippet_set(snippets_at(rows->fixed, BEFORE_SIZE), style->before_size);
    snippet_set(snippets_at(rows->fixed, BEFORE_THREAD), style->before_thread);
    snippet_set(snippets_at(rows->fixed, ROW_END), style->end);
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        set_field(rows, snippets_at(rows->segments, byte), style->before_segment,
                  (char[]){(char)byte, '\0'}, style->before_function);
        if (!g_ascii_isgraph(byte) || strchr("\"\\%", byte))
            rows->classes[byte] = NEEDS_CARE;
        else if (strchr("[(.>", byte))
            rows->classes[byte] = IN_PATH;
    }
    return rows;
}

void rows_finish(void *state)
{
    Rows *rows = state;
    g_string_free(rows->scratch, TRUE);
    g_array_unref(rows->fixed);
    g_array_unref(rows->segments);
    g_array_unref(rows->sites);
    g_array_unref(rows->variables);
    g_array_unref(rows->scalars);
    g_free(rows);
}

static const Snippet *site_of(Rows *rows, const gleipnir_access *access)
{
    Snippet *snippet = snippets_at(rows->sites, access->site);
    if (G_UNLIKELY(!snippet->text)) {
        const RowStyle *style = rows->style;
        gleipnir_code code = gleipnir_code_of(rows->reader, access);
        GString *text = g_string_truncate(rows->scratch, 0);
        style->append_text(text, code.function ? code.function : "");
        style->append_text(g_string_append(text, style->before_file), code.file ? code.file : "");
        g_string_append_printf(text, "%s%u%s", style->before_line, code.line,
                               style->before_variable);
        snippet_set(snippet, text->str);
    }
    return snippet;
}

static const Snippet *variable_of(Rows *rows, GArray *snippets, uint32_t variable,
                                  const char *after)
{
    Snippet *snippet = snippets_at(snippets, variable);
    if (G_UNLIKELY(!snippet->text))
        set_field(rows, snippet, "", gleipnir_variable_name(rows->reader, variable), after);
    return snippet;
}

static bool is_own_name(const Rows *rows, uint32_t variable, const char *name, size_t length)
{
    const char *own = variable ? gleipnir_variable_name(rows->reader, variable) : "";
    return own && strncmp(own, name, length) == 0 && !own[length];
}

/* Nearly every name is a plain path or the variable's own, and needs no quoting work. */
static char *put_name(Rows *rows, Output *output, char *out, const gleipnir_access *access)
{
    size_t length = 0;
    const char *label = access->variable ? rows->source->label(rows->source, access, &length) : "";
    const char *end = label + length;
    const char *name = end;
    unsigned classes = 0;
    while (name > label && name[-1] != ' ')
        classes |= rows->classes[(uint8_t) * --name];
    if (classes == IN_PATH && (g_ascii_isalpha(*name) || *name == '_')) {
        *out++ = '"';
        out = put_text(output, out, name, end - name);
        *out++ = '"';
        return out;
    }
    if (!classes && is_own_name(rows, access->variable, name, end - name))
        return put_snippet(output, out, variable_of(rows, rows->scalars, access->variable, ""));
    const char *unescaped = gleipnir_name(rows->reader, access);
    rows->style->append_text(g_string_truncate(rows->scratch, 0), unescaped ? unescaped : "");
    return put_text(output, out, rows->scratch->str, rows->scratch->len);
}

void rows_write(void *state, Output *output, const gleipnir_batch *batch)
{
    Rows *rows = state;
    const Snippet *fixed = snippets_at(rows->fixed, 0);
    const Snippet *segments = snippets_at(rows->segments, 0);
    const char *before_name = rows->style->before_name;
    char *out = output->cursor;
    for (size_t i = 0; i < batch->count; i++) {
        const gleipnir_access *access = &batch->accesses[i];
        out = put_snippet(output, make_room(output, out), &fixed[access->kind]);
        out = put_decimal(out, (int64_t)access->address);
        out = put_decimal(put_snippet(output, out, &fixed[BEFORE_SIZE]), access->size);
        out = put_decimal(put_snippet(output, out, &fixed[BEFORE_THREAD]), batch->thread);
        out = put_snippet(output, out, &segments[(uint8_t)access->segment]);
        out = put_snippet(output, out, site_of(rows, access));
        out = put_snippet(output, out,
                          variable_of(rows, rows->variables, access->variable, before_name));
        out = put_snippet(output, put_name(rows, output, out, access), &fixed[ROW_END]);
    }
    output->cursor = out;
}
