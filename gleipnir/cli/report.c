/* gleipnir report: writes one HTML page about a run's use of the caches. */
#include "report/report.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cache_options.h"
#include "cli/cpi_options.h"
#include "cli/destination.h"
#include "cli/schedule_options.h"
#include "cli/spelling.h"
#include "cli/study.h"

#define USUAL_PATH "gleipnir-report.html"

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

static bool report(Trace *trace, void *data)
{
    Job *job = data;
    g_autoptr(Observers) observers = observers_new(&job->plan.config);
    job->plan.observer = reuse_stage(observers->reuse);
    g_autoptr(Study) study = study_new(trace, &job->plan);
    if (!study)
        return false;

    const char *notices[3] = {0};
    g_autofree char *lack = trace_spell_what_it_lacks(trace, study->owners, 0);
    if (lack)
        say("%s", notices[0] = lack);
    if (trace->is_damaged)
        notices[lack != NULL] = "The trace is damaged or was cut short; only the rest is counted";
    const char *const *command = study->owners->source->facts.command;
    g_autofree char *title = command && *command ? spell_for_shell(command) : g_strdup(trace->name);
    return write_page(job, &(Findings){title, notices, job->recorded ? job->recorded : time(NULL),
                                       study->owners, study->simulation, observers, study->threads,
                                       study->cores, study->advice, study->no_advice});
}

/* A trace holds no date, so that two runs can give the same bytes. 0 if its file has none either.
 */
static time_t date_of(const char *path)
{
    struct stat file;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(path, &file);
    return result == 0 && S_ISREG(file.st_mode) ? file.st_mtime : 0;
}

static int run_report(const Arguments *arguments)
{
    if (g_strv_length(arguments->paths) > 1)
        fail_usage("a report is about one trace; run it once for each, with -o");
    Job job = {study_plan(), given_path ? given_path : USUAL_PATH,
               arguments->paths[0] ? date_of(arguments->paths[0]) : 0};
    destination_protect(job.path, arguments->paths);
    return traces_visit(arguments, study_flags(), report, &job);
}

const Command report_command = {
    .name = "report",
    .summary = "Write an HTML page of the misses, their causes and what to change",
    .operands = "TRACE | -- PROGRAM [ARGUMENT...]",
    .details = TRACE_DETAILS,
    .options = {options, cache_options, schedule_options, cpi_options},
    .run = run_report,
};
