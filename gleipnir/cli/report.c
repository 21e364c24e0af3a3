/* gleipnir report: writes one HTML page about a run's use of the caches. */
#include "report/report.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cache_options.h"
#include "cli/cluster/team.h"
#include "cli/cpi_options.h"
#include "cli/destination.h"
#include "cli/schedule_options.h"
#include "cli/sim/merged_tables.h"
#include "cli/sim/several.h"
#include "cli/spelling.h"
#include "cli/spool.h"
#include "cli/study.h"
#include "reader/binary_source.h"

#define USUAL_PATH "gleipnir-report.html"

enum {
    MERGED_VARIABLES = 60
};

static char *given_path;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given_path,
     "Write the page here; - is standard output [" USUAL_PATH "]", "FILE"},
    {0},
};

typedef struct {
    StudyPlan plan;
    const char *path;
    time_t recorded;
    json_t *merged; /* NULL unless the trace is the worst of several */
} Job;

static bool write_page(const Job *job, const Findings *findings)
{
    Output *output = destination_open(job->path);
    if (!output)
        return false;
    report_write(findings, output);
    if (!destination_close(output))
        return false;
    if (strcmp(job->path, "-") != 0) {
        g_autofree char *whole = g_canonicalize_filename(job->path, NULL);
        puts(whole);
    }
    return true;
}

/* NULL if the trace has no phases, or if its time is not the timeline's since threads were replayed
 * side by side. */
static Intervals *read_intervals(const gleipnir_reader *reader)
{
    Source *source = reader ? reader_source(reader) : NULL;
    g_autoptr(Intervals) intervals =
        source && source_is_binary_file(source) ? intervals_read(source, NULL) : NULL;
    if (!intervals || intervals->has_threads || intervals->count < FEWEST_INTERVALS_FOR_PHASES)
        return NULL;
    return g_steal_pointer(&intervals);
}

static bool write_page_with_phases(const Job *job, const Trace *trace, Findings *findings)
{
    Trace again = trace_again(trace, 0);
    g_autoptr(Intervals) intervals = read_intervals(again.reader);
    g_autoptr(Phases) phases =
        intervals ? phases_find(intervals, USUAL_MOST_PHASES, job->plan.config.seed) : NULL;
    findings->phases = phases;
    bool is_written = write_page(job, findings);
    g_clear_pointer(&again.reader, gleipnir_close);
    return is_written;
}

static bool report(Trace *trace, void *data)
{
    Job *job = data;
    trace->is_read_again = job->merged;
    g_autoptr(Observers) observers = observers_new(&job->plan.config);
    job->plan.observer = reuse_stage(observers->reuse);
    g_autoptr(Study) study = study_new(trace, &job->plan);
    if (!study)
        return false;

    const char *notices[3] = {0};
    g_autofree char *lack = trace_spell_what_it_lacks(trace, study->owners, 0);
    notices[0] = lack;
    if (lack && !job->merged)
        say("%s", lack);
    if (trace->is_damaged)
        notices[lack != NULL] = "The trace is damaged or was cut short; only the rest is counted";
    const char *const *command = study->owners->source->facts.command;
    g_autofree char *title = command && *command ? spell_for_shell(command) : g_strdup(trace->name);
    return write_page_with_phases(
        job, trace,
        &(Findings){title, notices, job->recorded ? job->recorded : time(NULL), study->owners,
                    study->simulation, observers, study->threads, study->cores, study->advice,
                    study->no_advice, job->merged, NULL});
}

/* A trace holds no date, so that two runs can give the same bytes. 0 if its file has none either.
 */
static time_t date_of(const char *path)
{
    struct stat file;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(path, &file);
    return result == 0 && S_ISREG(file.st_mode) ? file.st_mtime : 0;
}

static int report_on(Job *job, const Arguments *arguments)
{
    job->recorded = arguments->paths[0] ? date_of(arguments->paths[0]) : 0;
    return traces_visit(arguments, study_flags(), report, job);
}

static bool report_on_worst(const Merge *merge, void *data)
{
    Job *job = data;
    unsigned worst = 0;
    for (unsigned i = 1; i < merge->shares->len; i++)
        if (merge_share(merge, i)->misses[merge->cache] >
            merge_share(merge, worst)->misses[merge->cache])
            worst = i;
    json_auto_t *merged = job->merged = merged_facts(merge);
    set_count(merged, "worst", worst);
    Arguments one = {.paths = (char *[]){(char *)merge_share(merge, worst)->attendee->path, NULL}};
    return report_on(job, &one) == EXIT_SUCCESS;
}

static int run_report(const Arguments *arguments)
{
    Job job = {.plan = study_plan(), .path = given_path ? given_path : USUAL_PATH};
    destination_protect(job.path, arguments->paths);
    if (team_leads() && !destination_check(job.path))
        return EXIT_FAILURE;
    if (g_strv_length(arguments->paths) <= 1)
        return report_on(&job, arguments);
    for (char **path = arguments->paths; team_leads() && *path; path++)
        if (is_stream(*path))
            fail_usage(
                "%s is no file, and the worst of several traces is read again; save it first",
                *path);
    g_auto(Sim) sim = sim_plan_by_variable(arguments, MERGED_VARIABLES);
    return several_run(&sim, arguments, report_on_worst, &job);
}

const Command report_command = {
    .name = "report",
    .summary = "Write an HTML page of the misses, their causes and what to change",
    .operands = TRACE_OPERANDS,
    .details = TRACE_DETAILS SEVERAL_DETAILS,
    .shares_work = true,
    .options = {options, cache_options, schedule_options, cpi_options},
    .run = run_report,
};
