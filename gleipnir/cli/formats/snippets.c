#include "cli/formats/snippets.h"

static void clear_snippet(void *snippet)
{
    g_free(((Snippet *)snippet)->text);
}

GArray *snippets_new(void)
{
    GArray *snippets = g_array_new(FALSE, TRUE, sizeof(Snippet));
    g_array_set_clear_func(snippets, clear_snippet);
    return snippets;
}

void snippet_set(Snippet *snippet, const char *text)
{
    snippet->length = strlen(text);
    snippet->text = memcpy(g_malloc0(snippet->length + TEXT_PADDING), text, snippet->length);
}

char *put_long_text(Output *output, char *out, const char *text, size_t length)
{
    output->cursor = out;
    output_write(output, text, length);
    return make_room(output, output->cursor);
}
