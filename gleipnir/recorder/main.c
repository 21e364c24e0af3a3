/* The recorder: drains the tool's ring, adds debug information and writes the trace. The tool
 * starts it, with their socket as standard input. It lives as long as one process image. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

typedef struct {
    Link link;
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
    bool has_ended;
} Recorder;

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
    DebugOptions options = {tables_new(), request->read_debug, pass_on_notice, &recorder->link};
    recorder->program = program_new(&options, request->binary);
    VariableFinder finder = program_variable_finder(recorder->program);
    g_ptr_array_add(recorder->command, NULL);
    recorder->frames = request->physical_addresses ? page_frames_new() : NULL;
    recorder->counters =
        request->counts_accesses ? counters_new(options.tables, request->counts_pages) : NULL;
    recorder->sink =
        request->binary
            ? binary_sink_new(options.tables, finder, (const char *const *)recorder->command->pdata)
            : text_sink_new(options.tables, finder, request, recorder->frames);
    recorder->sites = sites_new(recorder->program, options.tables, request->site_depth);
    recorder->allocations =
        allocations_new(recorder->sink, recorder->sites, options.tables, request);
}

static void open_trace(Recorder *recorder, const OpenMessage *request)
{
    g_autoptr(GError) error = NULL;
    recorder->output = trace_file_open(&recorder->file, request, !recorder->sink, &error);
    if (!recorder->output)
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
    if (!output_close(recorder->output, &error))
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

static void drain_segment(Recorder *recorder, const uint8_t *at, const uint8_t *end)
{
    bool is_answer = false;
    while (at < end && !recorder->has_ended) {
        if (*(const ExitId *)at) {
            const uint8_t *first = at;
            at = recorder->sink->records(recorder->sink, at, end);
            if (recorder->counters)
                counters_add_records(recorder->counters, first, at);
            continue;
        }
        Event *event = (Event *)at;
        at += sizeof *event + event->size;
        Outcome outcome = event->kind >= MESSAGE_OPEN ? handle_message(recorder, event)
                                                      : handle_event(recorder, event);
        if (outcome == CHANGE_RINGS)
            return;
        is_answer |= outcome == ANSWER;
    }
    g_autoptr(GError) error = NULL;
    if (!recorder->has_ended && recorder->output) {
        disk_watch(&recorder->disk, recorder->output, &recorder->link);
        if (!output_check(recorder->output, &error))
            fail(recorder, error);
    }
    link_release_segment(&recorder->link, is_answer);
    if (!recorder->has_ended && recorder->program)
        program_look_ahead(recorder->program);
}

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], PROTOCOL_VERSION) != 0) {
        g_printerr("%s: only the Valgrind tool of the same Gleipnir release can run this.\n",
                   argv[0]);
        return 2;
    }
    /* Failed writes give errors to report, and the recorders of children leave no zombies. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGCHLD, SIG_IGN);

    static Recorder recorder;
    recorder.command = g_ptr_array_new();
    if (!link_connect(&recorder.link, STDIN_FILENO)) {
        g_printerr("%s: cannot attach the tool's shared memory: %s.\n", argv[0], g_strerror(errno));
        return EXIT_FAILURE;
    }
    const uint8_t *start;
    const uint8_t *end;
    while (!recorder.has_ended && link_next_segment(&recorder.link, &start, &end))
        drain_segment(&recorder, start, end);
    if (!recorder.has_ended && recorder.output)
        close_trace(&recorder);
    return EXIT_SUCCESS;
}
