#include "recorder/recorder.h"

#include <stdlib.h>
#include <unistd.h>

#include "recorder/allocations.h"
#include "recorder/counters.h"
#include "recorder/disk_space.h"
#include "recorder/fault_report.h"
#include "recorder/link.h"
#include "recorder/program.h"
#include "recorder/text_sink.h"
#include "recorder/trace_file.h"
#include "trace/binary/writer.h"

struct Recorder {
    Host *host; /* NULL if it writes a file */
    Link link;
    const uint8_t *at; /* what is left of the segment */
    const uint8_t *end;
    bool is_answer;
    Program *program;
    Sink *sink;
    Sites *sites;
    Allocations *allocations;
    Output *output;
    TraceFile file;
    DiskWatch disk;
    uint32_t pid;
    Counters *counters; /* these two are NULL unless an option asks for them */
    PageFrames *frames;
    GPtrArray *command;
    JobPlace place;
    bool has_ended;
};

/* What to do after an event or message. */
typedef enum {
    GO_ON,
    ANSWER,
    CHANGE_RINGS
} Outcome;

static G_NORETURN void fail(Recorder *recorder, const GError *error)
{
    link_say(&recorder->link, "%s.", error->message);
    link_leave_last_words(&recorder->link);
    _exit(EXIT_FAILURE);
}

static void pass_on_notice(void *link, const char *message)
{
    link_say(link, "%s", message);
}

static void make_sink(Recorder *recorder, const OpenMessage *request)
{
    DebugOptions options = {tables_new(), request->read_debug, pass_on_notice, &recorder->link,
                            .section_store_size = sizeof((Family *)NULL)->section_store};
    if (!request->is_first_image)
        options.section_store = link_attach_section_store(request->family);
    recorder->program = program_new(&options, request->binary);
    VariableFinder finder = program_variable_finder(recorder->program);
    g_ptr_array_add(recorder->command, NULL);
    recorder->frames = request->physical_addresses ? page_frames_new() : NULL;
    recorder->counters =
        request->counts_accesses ? counters_new(options.tables, request->counts_pages) : NULL;
    const char *const *command = (const char *const *)recorder->command->pdata;
    if (recorder->host)
        recorder->sink = recorder->host->make_sink(recorder->host, options.tables, finder, command);
    else if (request->binary)
        recorder->sink = binary_sink_new(options.tables, finder, command, &recorder->place);
    else
        recorder->sink = text_sink_new(options.tables, finder, request, recorder->frames);
    recorder->sites = sites_new(recorder->program, options.tables, request->site_depth);
    recorder->allocations =
        allocations_new(recorder->sink, recorder->sites, options.tables, request);
}

static void open_trace(Recorder *recorder, const OpenMessage *request)
{
    g_autoptr(GError) error = NULL;
    if (!recorder->host)
        recorder->output = trace_file_open(&recorder->file, request, !recorder->sink, &error);
    if (error)
        fail(recorder, error);
    if (!recorder->sink)
        make_sink(recorder, request);
    recorder->pid = request->pid;
    recorder->disk = (DiskWatch){.next_look = request->binary ? UINT64_MAX : 0};
    if (recorder->frames && !page_frames_open(recorder->frames, request->pid,
                                              recorder->link.ring->tool_address, &error))
        fail(recorder, error);
    recorder->sink->begin(recorder->sink, recorder->output, request->pid);
}

static void rename_trace(Recorder *recorder, const char *name)
{
    g_autoptr(GError) error = NULL;
    if (!trace_file_rename(&recorder->file, name, recorder->pid, &error))
        link_say(&recorder->link, "%s.", error->message);
}

static void close_trace(Recorder *recorder)
{
    g_autoptr(GError) error = NULL;
    if (recorder->sink->finish)
        recorder->sink->finish(recorder->sink);
    if (recorder->output && !output_close(recorder->output, &error))
        fail(recorder, error);
    recorder->has_ended = true;
}

static Outcome fork_for_child(Recorder *recorder)
{
    int socket = link_receive_descriptor(&recorder->link);
    pid_t child = socket < 0 ? -1 : fork();
    if (child != 0) {
        close(socket);
        return GO_ON;
    }
    g_clear_pointer(&recorder->output, output_abandon);
    /* No ring comes if the program's fork has failed. */
    if (!link_connect(&recorder->link, socket))
        _exit(EXIT_SUCCESS);
    return CHANGE_RINGS;
}

static void announce_object(Recorder *recorder, uint32_t object)
{
    struct {
        Event event;
        NumberEvent payload;
    } loaded = {{0, EVENT_OBJECT, sizeof(NumberEvent)}, {object}};
    if (object)
        recorder->sink->event(recorder->sink, &loaded.event);
}

static void read_place(JobPlace *place, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", 4);
    if (g_strv_length(parts) < 4)
        return;
    place->rank = strtoul(parts[0], NULL, 10);
    place->size = strtoul(parts[1], NULL, 10);
    g_strlcpy(place->host, parts[2], sizeof place->host);
    g_strlcpy(place->job, parts[3], sizeof place->job);
}

static Outcome handle_message(Recorder *recorder, const Event *message)
{
    const void *payload = event_payload(message);
    Answer *answer = &recorder->link.ring->answer;
    switch ((MessageKind)message->kind) {
    case MESSAGE_OPEN:
        open_trace(recorder, payload);
        return ANSWER;
    case MESSAGE_ARGUMENT:
        g_ptr_array_add(recorder->command, g_strdup(payload));
        return GO_ON;
    case MESSAGE_RANK:
        read_place(&recorder->place, payload);
        return GO_ON;
    case MESSAGE_BLOCK:
        program_add_block(recorder->program, payload);
        return GO_ON;
    case MESSAGE_MAP_CODE:
        announce_object(recorder, program_map_code(recorder->program, payload, &answer->watched));
        return ANSWER;
    case MESSAGE_ASK_CAPTURES:
        program_answer_captures(recorder->program, ((const AddressMessage *)payload)->address,
                                &answer->function);
        return ANSWER;
    case MESSAGE_ASK_MARKERS:
        answer->has_start_marker = program_has_start_marker(recorder->program);
        return ANSWER;
    case MESSAGE_TRACING_ON:
        allocations_start_tracing(recorder->allocations, ((const NumberEvent *)payload)->number);
        return GO_ON;
    case MESSAGE_ASK_CALLER:
        answer->caller = sites_extend_chain(recorder->sites, payload);
        return ANSWER;
    case MESSAGE_ALLOCATOR:
        allocations_note(recorder->allocations, payload);
        return GO_ON;
    case MESSAGE_ARRAY:
        allocations_type_array(recorder->allocations, payload);
        return GO_ON;
    case MESSAGE_NAME:
        allocations_name(recorder->allocations, payload);
        return GO_ON;
    case MESSAGE_ASK_FUNCTION:
        g_strlcpy(
            answer->function_name,
            program_function_name(recorder->program, ((const AddressMessage *)payload)->address),
            sizeof answer->function_name);
        return ANSWER;
    case MESSAGE_RENAME:
        rename_trace(recorder, payload);
        return ANSWER;
    case MESSAGE_FAULT:
        report_fault(&recorder->link, recorder->program, recorder->allocations, payload);
        return ANSWER;
    case MESSAGE_PREPARE_CHILD:
        return fork_for_child(recorder);
    }
    return GO_ON;
}

static Outcome handle_event(Recorder *recorder, Event *event)
{
    void *payload = event + 1;
    if (recorder->counters)
        counters_follow_event(recorder->counters, event);
    if (event->kind == EVENT_START) {
        program_set_entry_point(recorder->program, ((StartEvent *)payload)->entry_point);
    } else if (event->kind == EVENT_UNMAP) {
        program_unmap(recorder->program, payload);
        allocations_unmap(recorder->allocations, payload);
    } else if (event->kind == EVENT_TRACING_OFF) {
        allocations_stop_tracing(recorder->allocations);
    } else if (event->kind == EVENT_FRAMES) {
        UnwoundFrame *frames = ((FramesEvent *)payload)->frames;
        for (size_t i = 0; i < EVENT_ARRAY_LENGTH(event, FramesEvent, frames); i++)
            frames[i].instruction = program_instruction_at(recorder->program, frames[i].pc);
    }
    recorder->sink->event(recorder->sink, event);
    /* Only a process's first thread has no parent. */
    if (event->kind == EVENT_THREAD_CREATE && !((ThreadCreateEvent *)payload)->parent)
        allocations_announce_inherited(recorder->allocations);
    if (event->kind != EVENT_END)
        return GO_ON;
    close_trace(recorder);
    return ANSWER;
}

static void end_segment(Recorder *recorder)
{
    g_autoptr(GError) error = NULL;
    if (!recorder->has_ended && recorder->output) {
        disk_watch(&recorder->disk, recorder->output, &recorder->link);
        if (!output_check(recorder->output, &error))
            fail(recorder, error);
    }
    link_release_segment(&recorder->link, recorder->is_answer);
    recorder->is_answer = false;
    if (!recorder->has_ended && recorder->program)
        program_look_ahead(recorder->program);
}

Recorder *recorder_new(int socket, Host *host)
{
    Link link = {0};
    if (!link_connect(&link, socket)) {
        g_string_free(link.unsaid, TRUE);
        return NULL;
    }
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){.host = host, .link = link, .command = g_ptr_array_new()};
    return recorder;
}

bool recorder_is_starved(const Recorder *recorder)
{
    const Ring *ring = recorder->link.ring;
    return ring->tool.segments - ring->recorder.segments <= SEGMENT_COUNT / 2;
}

bool recorder_step(Recorder *recorder)
{
    if (recorder->has_ended)
        return false;
    if (recorder->at >= recorder->end &&
        !link_next_segment(&recorder->link, &recorder->at, &recorder->end)) {
        if (recorder->output)
            close_trace(recorder);
        recorder->has_ended = true;
        return false;
    }
    const uint8_t *first = recorder->at;
    if (*(const ExitId *)first) {
        recorder->at = recorder->sink->records(recorder->sink, first, recorder->end);
        if (recorder->counters)
            counters_add_records(recorder->counters, first, recorder->at);
    } else {
        Event *event = (Event *)first;
        recorder->at += sizeof *event + event->size;
        Outcome outcome = event->kind >= MESSAGE_OPEN ? handle_message(recorder, event)
                                                      : handle_event(recorder, event);
        if (outcome == CHANGE_RINGS) {
            recorder->at = recorder->end = NULL;
            recorder->is_answer = false;
            return true;
        }
        recorder->is_answer |= outcome == ANSWER;
    }
    if (recorder->at >= recorder->end || recorder->has_ended)
        end_segment(recorder);
    return true;
}
