#include "recorder/text_sink.h"

#include "names/text_writer.h"

typedef struct {
    Sink sink;
    Process *process;
    Replay *replay;
    TextWriter *writer;
    Batch batch;
} TextSink;

static void write_batch(TextSink *text)
{
    text_write_accesses(text->writer, text->sink.output, text->process->running->number,
                        text->batch.accesses, text->batch.count);
}

static const uint8_t *write_records(Sink *sink, const uint8_t *at, const uint8_t *end)
{
    TextSink *text = (TextSink *)sink;
    at = replay_records(text->replay, at, end, &text->batch);
    write_batch(text);
    return at;
}

static void write_event(Sink *sink, const Event *event)
{
    TextSink *text = (TextSink *)sink;
    replay_event(text->replay, event, &text->batch);
    write_batch(text);
    text_write_event(sink->output, text->process, event);
}

Sink *text_sink_new(const Tables *tables, VariableFinder finder, bool with_instructions)
{
    TextSink *text = g_new0(TextSink, 1);
    text->sink = (Sink){.records = write_records, .event = write_event};
    text->process = process_new(tables);
    text->replay = replay_new(text->process, finder, with_instructions);
    text->writer = text_writer_new(tables);
    return &text->sink;
}
