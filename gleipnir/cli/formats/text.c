/* Gleipnir's text trace. A trace with types goes through the recorder's own writer. */
#include "cli/formats/snippets.h"
#include "names/text_writer.h"
#include "reader/source.h"

typedef struct {
    gleipnir_reader *reader;
    Source *source;
    TextWriter *typed;
    GArray *functions; /* by site */
} Text;

static void *start(gleipnir_reader *reader)
{
    Text *text = g_new(Text, 1);
    Source *source = reader_source(reader);
    TextWriter *typed = source->has_typed_variables ? text_writer_new(source->tables) : NULL;
    *text = (Text){reader, source, typed, snippets_new()};
    return text;
}

static void finish(void *state)
{
    Text *text = state;
    g_clear_pointer(&text->typed, text_writer_free);
    g_array_unref(text->functions);
    g_free(text);
}

static const Snippet *function_of(Text *text, const gleipnir_access *access)
{
    Snippet *snippet = snippets_at(text->functions, access->site);
    if (G_UNLIKELY(!snippet->text)) {
        const char *name = gleipnir_code_of(text->reader, access).function;
        g_autoptr(GString) field = g_string_new(NULL);
        append_escaped(field, name ? name : "???");
        snippet_set(snippet, field->str);
    }
    return snippet;
}

static char *put_line(Text *text, Output *output, char *out, uint32_t thread,
                      const gleipnir_access *access)
{
    *out++ = "LSMI"[access->kind];
    *out++ = ' ';
    out = put_hex(out, access->address, 9);
    *out++ = ' ';
    out = put_decimal(out, access->size);
    *out++ = ' ';
    out = put_decimal(out, thread);
    *out++ = ' ';
    if (access->kind != GLEIPNIR_INSTRUCTION) {
        *out++ = (char)(access->segment ? access->segment : '?');
        *out++ = ' ';
    }
    out = put_snippet(output, out, function_of(text, access));
    size_t length;
    const char *label = text->source->label(text->source, access, &length);
    if (length) {
        *out++ = ' ';
        out = put_text(output, out, label, length);
    }
    *out++ = '\n';
    return out;
}

static void write_text(void *state, Output *output, const gleipnir_batch *batch)
{
    Text *text = state;
    if (batch->event) {
        output_write(output, batch->event, strlen(batch->event));
        output_write(output, "\n", 1);
    } else if (text->typed) {
        text_write_accesses(text->typed, output, batch->thread, batch->accesses, batch->count);
    } else {
        char *out = output->cursor;
        for (size_t i = 0; i < batch->count; i++)
            out =
                put_line(text, output, make_room(output, out), batch->thread, &batch->accesses[i]);
        output->cursor = out;
    }
}

const Format text_output = {.start = start, .write = write_text, .finish = finish};
