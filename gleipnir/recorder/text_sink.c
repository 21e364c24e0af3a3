#include "recorder/text_sink.h"

#include "names/text_writer.h"

typedef struct {
    Sink sink;
    Output *output;
    GString *line;
    Process *process;
    Replay *replay;
    TextWriter *writer;
    Batch batch;
} TextSink;

static void begin(Sink *sink, Output *output, uint32_t pid)
{
    (void)pid;
    ((TextSink *)sink)->output = output;
}

static void write_batch(TextSink *text)
{
    text_write_accesses(text->writer, text->output, text->process->running->number,
                        text->batch.accesses, text->batch.count);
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
    if (text_spell_event(text->line, text->process, sink->heap, event)) {
        g_string_append_c(text->line, '\n');
        output_write(text->output, text->line->str, text->line->len);
    }
}

Sink *text_sink_new(const Tables *tables, VariableFinder finder, bool with_instructions)
{
    TextSink *text = g_new0(TextSink, 1);
    text->sink = (Sink){begin, write_records, write_event, NULL, heap_new()};
    text->line = g_string_new(NULL);
    text->process = process_new(tables);
    text->replay = replay_new(text->process, text->sink.heap, finder, with_instructions);
    text->writer = text_writer_new(tables);
    return &text->sink;
}
