#include "cli/live_source.h"

#include "reader/playback.h"
#include "recorder/recorder.h"
#include "trace/binary/encoder.h"

struct LiveSource {
    Playback playback;
    Host host;
    Sink sink;
    Recorder *recorder;
    VariableFinder finder;
    unsigned flags;
    const char *name;
    bool is_closed;
    bool has_reached_end;

    gleipnir_batch accesses; /* of the recorder's last step */
    GQueue events;           /* a step may give many; each is a PendingEvent */
    void *delivered;         /* the last of those */
};

typedef struct {
    gleipnir_batch batch;
    char text[];
} PendingEvent;

#define LIVE_SOURCE_OF(pointer, member)                                                            \
    ((LiveSource *)((char *)(pointer)-offsetof(LiveSource, member)))

static void begin(Sink *sink, G_GNUC_UNUSED Output *output, uint32_t pid)
{
    LIVE_SOURCE_OF(sink, sink)->playback.source.facts.pid = pid;
}

static const uint8_t *take_records(Sink *sink, const uint8_t *at, const uint8_t *end)
{
    LiveSource *live = LIVE_SOURCE_OF(sink, sink);
    if (!live->is_closed)
        return playback_records(&live->playback, at, end, &live->accesses);
    while (at < end && *(const ExitId *)at)
        at += exit_record_bytes(&live->playback.source.tables->exits.rows[*(const ExitId *)at]);
    return at;
}

static void take_event(Sink *sink, const Event *event)
{
    LiveSource *live = LIVE_SOURCE_OF(sink, sink);
    if (live->is_closed) {
        if (event->kind == EVENT_BLOCK)
            heap_apply(sink->heap, NULL, event_payload(event));
        return;
    }
    gleipnir_batch batch;
    playback_event(&live->playback, event, &batch);
    if (batch.count)
        live->accesses = batch;
    if (!batch.event)
        return;
    size_t size = strlen(batch.event) + 1;
    PendingEvent *pending = g_malloc(sizeof *pending + size);
    batch.event = memcpy(pending->text, batch.event, size);
    pending->batch = batch;
    g_queue_push_tail(&live->events, pending);
}

static int reach_end(LiveSource *live, GError **error)
{
    playback_settle(&live->playback);
    bool is_news = !live->playback.source.facts.has_ended && !live->has_reached_end;
    live->has_reached_end = true;
    if (is_news)
        g_set_error(error, TRACE_ERROR, 0, "%s: " KILLED_WHILE_RECORDED, live->name);
    return is_news ? -1 : 0;
}

static int read_batch(Source *source, gleipnir_batch *batch, GError **error)
{
    LiveSource *live = (LiveSource *)source;
    if (!live->playback.process)
        playback_start(&live->playback, process_new(source->tables), live->sink.heap, live->finder);
    g_clear_pointer(&live->delivered, g_free);
    live->accesses.count = 0;
    while (!live->accesses.count && !live->events.length) {
        if (live->playback.has_stopped)
            return 0;
        if (!recorder_step(live->recorder))
            return reach_end(live, error);
    }
    source->is_starved = recorder_is_starved(live->recorder);
    if (live->accesses.count)
        *batch = live->accesses;
    else
        *batch = ((const PendingEvent *)(live->delivered = g_queue_pop_head(&live->events)))->batch;
    return 1;
}

static bool seek(Source *source, uint64_t instructions, GError **error)
{
    LiveSource *live = (LiveSource *)source;
    if (live->playback.process && instructions < live->playback.process->instructions) {
        g_set_error(error, TRACE_ERROR, 0, "%s: cannot go back in a running program", live->name);
        return false;
    }
    playback_skip_to(&live->playback, instructions);
    return true;
}

static void close_source(Source *source)
{
    LiveSource *live = (LiveSource *)source;
    playback_deinit(&live->playback);
    g_queue_clear_full(&live->events, g_free);
    g_clear_pointer(&live->delivered, g_free);
    live->is_closed = true;
}

static Sink *make_sink(Host *host, Tables *tables, VariableFinder finder,
                       const char *const *command)
{
    LiveSource *live = LIVE_SOURCE_OF(host, host);
    Source *source = &live->playback.source;
    playback_init(&live->playback, tables, live->flags);
    source->facts.command = command;
    source->read = read_batch;
    source->seek = seek;
    source->free = close_source;
    live->finder = finder;
    live->sink = (Sink){begin, take_records, take_event, NULL, heap_new()};
    return &live->sink;
}

LiveSource *live_source_new(int socket, unsigned flags, const char *name)
{
    g_autofree LiveSource *live = g_new0(LiveSource, 1);
    live->host.make_sink = make_sink;
    live->flags = flags;
    live->name = name;
    live->recorder = recorder_new(socket, &live->host);
    while (live->recorder && !live->sink.heap && recorder_step(live->recorder))
        continue;
    return live->sink.heap ? g_steal_pointer(&live) : NULL;
}

Source *live_source_base(LiveSource *live)
{
    return &live->playback.source;
}

void live_source_finish(LiveSource *live)
{
    while (recorder_step(live->recorder))
        continue;
}
