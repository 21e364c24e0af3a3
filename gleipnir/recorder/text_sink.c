#include "recorder/text_sink.h"

#include "names/digits.h"
#include "names/text_writer.h"

enum {
    PHYSICAL_DIGITS = 16
};

typedef struct {
    Sink sink;
    Output *output;
    GString *line;
    Process *process;
    Replay *replay;
    TextWriter *writer;
    PageFrames *frames;
    AccessValue *values; /* NULL unless the lines have them */
    Batch batch;
} TextSink;

static void begin(Sink *sink, Output *output, uint32_t pid)
{
    (void)pid;
    ((TextSink *)sink)->output = output;
}

static void insert_physical_address(TextSink *text, char *line, const Access *access)
{
    bool is_write = access->kind == GLEIPNIR_STORE || access->kind == GLEIPNIR_MODIFY;
    uint64_t physical = page_frames_translate(text->frames, access->address, is_write);
    if (!physical)
        return;
    char *space = strchr(line + 2, ' ');
    memmove(space + 1 + PHYSICAL_DIGITS, space, text->output->cursor - space);
    text->output->cursor += 1 + PHYSICAL_DIGITS;
    char digits[2 * PHYSICAL_DIGITS];
    put_hex(digits, physical, PHYSICAL_DIGITS);
    memcpy(space + 1, digits, PHYSICAL_DIGITS);
}

/* As one little-endian number, without leading zeros. */
static void append_value(Output *output, AccessValue *value, size_t size)
{
    memset((char *)value->words + size, 0, sizeof value->words - size);
    size_t word = (size - 1) / sizeof value->words[0];
    while (word && !value->words[word])
        word--;
    char *out = put_hex(stpcpy(output->cursor - 1, " [0x"), value->words[word], 1);
    while (word--)
        out = put_hex(out, value->words[word], 2 * sizeof value->words[0]);
    output->cursor = stpcpy(out, "]\n");
}

static void write_annotated(TextSink *text, uint32_t thread, size_t index)
{
    const Access *access = &text->batch.accesses[index];
    if (text->output->cursor >= text->output->limit)
        output_flush(text->output);
    char *line = text->output->cursor;
    text_write_accesses(text->writer, text->output, thread, access, 1);
    if (text->frames)
        insert_physical_address(text, line, access);
    if (!text->values)
        return;
    /* VEX reads only a part of some operands. */
    if (text->values[index].size >= access->size)
        append_value(text->output, &text->values[index], access->size);
    text->values[index].size = 0;
}

static void write_batch(TextSink *text)
{
    uint32_t thread = text->process->running->number;
    if (!text->frames && !text->values) {
        text_write_accesses(text->writer, text->output, thread, text->batch.accesses,
                            text->batch.count);
        return;
    }
    for (size_t i = 0; i < text->batch.count; i++)
        write_annotated(text, thread, i);
}

static const uint8_t *write_records(Sink *sink, const uint8_t *at, const uint8_t *end)
{
    TextSink *text = (TextSink *)sink;
    at = replay_records(text->replay, at, end, UINT64_MAX, &text->batch);
    write_batch(text);
    return at;
}

static void write_event(Sink *sink, const Event *event)
{
    TextSink *text = (TextSink *)sink;
    replay_event(text->replay, event, &text->batch);
    write_batch(text);
    if (text->frames && event->kind != EVENT_BLOCK)
        page_frames_forget(text->frames);
    if (text_spell_event(text->line, text->process, sink->heap, event)) {
        g_string_append_c(text->line, '\n');
        output_write(text->output, text->line->str, text->line->len);
    }
}

Sink *text_sink_new(const Tables *tables, VariableFinder finder, const OpenMessage *options,
                    PageFrames *frames)
{
    TextSink *text = g_new0(TextSink, 1);
    text->sink = (Sink){begin, write_records, write_event, NULL, heap_new()};
    text->line = g_string_new(NULL);
    text->process = process_new(tables);
    text->replay = replay_new(text->process, text->sink.heap, finder, options->instructions);
    text->frames = frames;
    text->values = options->values ? replay_keep_values(text->replay) : NULL;
    text->writer = text_writer_new(tables);
    return &text->sink;
}
