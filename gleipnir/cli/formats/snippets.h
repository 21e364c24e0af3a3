/* Text that is spelled once for each site or variable, and then copied. */
#ifndef GLEIPNIR_CLI_FORMATS_SNIPPETS_H
#define GLEIPNIR_CLI_FORMATS_SNIPPETS_H

#include "cli/formats/format.h"
#include "names/labels.h"

enum {
    /* So many bytes, several times over, fit the output's slack. */
    SHORT_TEXT_BYTES = 1024
};

typedef struct {
    char *text; /* NULL until it is spelled; TEXT_PADDING readable bytes follow */
    size_t length;
} Snippet;

/* An array of snippets that frees them. */
GArray *snippets_new(void);

static inline Snippet *snippets_at(GArray *snippets, uint32_t row)
{
    if (G_UNLIKELY(row >= snippets->len))
        g_array_set_size(snippets, row + 1);
    return &g_array_index(snippets, Snippet, row);
}

void snippet_set(Snippet *snippet, const char *text);

/* For text of any length. Returns where to go on, as make_room() does. */
char *put_long_text(Output *output, char *out, const char *text, size_t length);

static inline char *put_text(Output *output, char *out, const char *text, size_t length)
{
    return G_LIKELY(length <= SHORT_TEXT_BYTES) ? mempcpy(out, text, length)
                                                : put_long_text(output, out, text, length);
}

static inline char *put_snippet(Output *output, char *out, const Snippet *snippet)
{
    return G_LIKELY(snippet->length <= SHORT_TEXT_BYTES)
               ? put_padded(out, snippet->text, snippet->length)
               : put_long_text(output, out, snippet->text, snippet->length);
}

#endif
