#include "cli/traces.h"

#include <sys/wait.h>

#include "cli/launch.h"
#include "cli/progress.h"
#include "cli/spelling.h"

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
    say("%s", gleipnir_error(trace->reader));
    trace->is_damaged = true;
}

bool trace_read(Trace *trace, gleipnir_batch *batch)
{
    if (++trace->reads % READS_PER_PROGRESS == 0) {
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

static void visit_trace(Tour *tour, const char *path, const char *name)
{
    Trace trace = {.reader = gleipnir_open(path, tour->flags), .name = name};
    if (gleipnir_error(trace.reader))
        trace_report_damage(&trace);
    if (reader_source(trace.reader))
        tour->has_given_up = !tour->visit(&trace, tour->data);
    tour->has_failed |= trace.is_damaged || tour->has_given_up;
    gleipnir_close(trace.reader);
}

static void visit_run(Tour *tour, const Arguments *arguments)
{
    Launch launch;
    if (!launch_start(&launch, arguments, NULL)) {
        tour->has_failed = true;
        return;
    }
    progress_disable();
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", launch.trace);
    g_autofree char *name = spell_for_shell((const char *const *)arguments->program);
    bool has_trace = launch_has_trace(&launch);
    if (has_trace)
        visit_trace(tour, path, name);
    if (tour->has_given_up)
        launch_kill();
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
