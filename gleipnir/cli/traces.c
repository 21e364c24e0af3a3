#include "cli/traces.h"

#include <sys/wait.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/live_source.h"
#include "cli/progress.h"
#include "cli/spelling.h"
#include "cli/spool.h"

enum {
    READS_PER_PROGRESS = 1024
};

typedef struct {
    unsigned flags;
    TraceVisitor visit;
    void *data;
    bool has_failed;
    bool has_given_up;
} Tour;

void trace_report_damage(Trace *trace)
{
    if (!trace->is_read_again)
        say("%s", gleipnir_error(trace->reader));
    trace->is_damaged = true;
}

bool trace_read(Trace *trace, gleipnir_batch *batch)
{
    if (++trace->reads % READS_PER_PROGRESS == 0 && reader_input(trace->reader)) {
        const Input *input = reader_input(trace->reader);
        progress_show(input_stored_offset(input), input_stored_size(input));
    }
    int result;
    while ((result = gleipnir_read(trace->reader, batch)) < 0)
        trace_report_damage(trace);
    if (!result)
        progress_erase();
    return result;
}

Stream *trace_stream(Trace *trace, const StreamOptions *options, Stage *stage)
{
    Stream *stream = stream_new(reader_source(trace->reader), options, stage);
    gleipnir_batch batch;
    while (trace_read(trace, &batch))
        stream_add(stream, &batch);
    stream_finish(stream);
    return stream;
}

char *trace_spell_what_it_lacks(const Trace *trace, const Owners *owners, unsigned details)
{
    const Source *source = owners->source;
    bool has_names = false;
    bool has_lines = false;
    for (const Owner *owner = owners->rows; owner < owners->rows + owners->count; owner++) {
        const Instruction *code = owner_instruction(owners, owner);
        has_names |= owner->variable != 0;
        has_lines |= code->source.line &&
                     owners->tables->functions.rows[code->function].object == source->facts.program;
    }
    if (!owners->count)
        return g_strdup_printf("%s holds no accesses", trace->name);
    if (!source->has_typed_variables)
        return g_strdup_printf(
            "%s is a %s trace: it has no %s%s%ssource lines. A trace from 'gleipnir record' has "
            "them",
            trace->name, source->facts.format, has_names ? "" : "names, ",
            source->facts.has_instructions ? "" : "instructions, ",
            details & DETAIL_PATH ? "calls, types or " : "types or ");
    if (has_lines && has_names)
        return NULL;
    return g_strdup_printf(
        "%s has no %s; build the program with -g, and record it with --read-debug=yes", trace->name,
        has_names ? "source lines, locals or fields of the program's own" : "names");
}

void trace_say_what_it_lacks(const Trace *trace, const Owners *owners, unsigned details)
{
    g_autofree char *lack = trace_spell_what_it_lacks(trace, owners, details);
    if (lack)
        say("%s", lack);
}

Trace trace_again(const Trace *trace, unsigned flags)
{
    Trace again = {
        .reader = gleipnir_open(trace->path, flags), .name = trace->name, .path = trace->path};
    if (!reader_source(again.reader)) {
        trace_report_damage(&again);
        g_clear_pointer(&again.reader, gleipnir_close);
    }
    again.is_read_again = true;
    return again;
}

static void visit_reader(Tour *tour, Trace trace)
{
    if (gleipnir_error(trace.reader))
        trace_report_damage(&trace);
    if (reader_source(trace.reader))
        tour->has_given_up = !tour->visit(&trace, tour->data);
    tour->has_failed |= trace.is_damaged || tour->has_given_up;
    gleipnir_close(trace.reader);
}

static void visit_file(Tour *tour, const char *path, const char *name)
{
    visit_reader(tour,
                 (Trace){.reader = gleipnir_open(path, tour->flags & ~(TRACE_TWICE | TRACE_PACKED)),
                         .name = name,
                         .path = path});
}

static void visit_trace(Tour *tour, const char *path, const char *name)
{
    if (!(tour->flags & TRACE_TWICE) || !is_stream(path)) {
        visit_file(tour, path, name);
        return;
    }
    int copy = spool(path, name);
    if (copy < 0) {
        tour->has_failed = tour->has_given_up = true;
        return;
    }
    g_autofree char *copy_path = g_strdup_printf("/proc/self/fd/%d", copy);
    visit_file(tour, copy_path, name);
    close(copy);
}

/* Each of these two returns whether there was a trace. */
static bool visit_pipe(Tour *tour, const Launch *launch, const char *name)
{
    if (!launch_has_trace(launch))
        return false;
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", launch->trace);
    visit_trace(tour, path, name);
    if (tour->has_given_up)
        launch_kill();
    return true;
}

static bool visit_ring(Tour *tour, int socket, const char *name)
{
    static LiveSource *live;
    live = live_source_new(socket, tour->flags, name);
    if (!live) {
        close(socket);
        return false;
    }
    visit_reader(tour, (Trace){.reader = reader_of_source(live_source_base(live)), .name = name});
    if (tour->has_given_up)
        launch_kill();
    live_source_finish(live);
    return true;
}

static void visit_run(Tour *tour, const Arguments *arguments)
{
    Launch launch;
    bool is_piped = tour->flags & (TRACE_TWICE | TRACE_PACKED);
    int socket = is_piped ? -1 : launch_as_host(&launch, arguments);
    if (is_piped ? !launch_piped(&launch, arguments, false) : socket < 0) {
        tour->has_failed = true;
        return;
    }
    progress_disable();
    g_autofree char *name = spell_for_shell((const char *const *)arguments->program);
    bool has_trace = is_piped ? visit_pipe(tour, &launch, name) : visit_ring(tour, socket, name);
    int outcome = launch_wait(&launch);

    const char *program = arguments->program[0];
    tour->has_failed |= !has_trace;
    if (!has_trace)
        say("no trace of %s was recorded", program);
    else if (WIFSIGNALED(outcome) && !tour->has_given_up)
        say("%s ended by a signal: %s", program, g_strsignal(WTERMSIG(outcome)));
    else if (WIFEXITED(outcome) && WEXITSTATUS(outcome))
        say("%s ended with status %d", program, WEXITSTATUS(outcome));
}

int traces_visit(const Arguments *arguments, unsigned flags, TraceVisitor visit, void *data)
{
    if (!arguments->program && !arguments->paths[0])
        fail_usage("name a trace, - for standard input, or '-- PROGRAM' to run one");
    if (arguments->program && arguments->paths[0])
        fail_usage("give either the trace %s or '-- PROGRAM', not both", arguments->paths[0]);
    Tour tour = {.flags = flags, .visit = visit, .data = data};
    if (arguments->program)
        visit_run(&tour, arguments);
    for (char **path = arguments->paths; *path && !tour.has_given_up; path++)
        visit_trace(&tour, *path, *path);
    return tour.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
