/* gleipnir record: runs a program and keeps its binary trace. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cluster/launcher.h"
#include "cli/destination.h"
#include "cli/launch.h"
#include "cli/spelling.h"
#include "recorder/protocol.h"

static char *output_name;
static JobPlace place;

static char *replace(const char *text, const char *old, const char *new)
{
    g_auto(GStrv) parts = g_strsplit(text, old, -1);
    return g_strjoinv(new, parts);
}

/* Ends as the program did, so that a shell's loop stops at Ctrl-C. */
static int pass_on(int outcome)
{
    if (!WIFSIGNALED(outcome))
        return WEXITSTATUS(outcome);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(WTERMSIG(outcome), SIG_DFL);
    (void)raise(WTERMSIG(outcome));
    return 128 + WTERMSIG(outcome);
}

static int record_to_standard_output(const Arguments *arguments)
{
    if (isatty(STDOUT_FILENO))
        fail_usage("a binary trace is not for a terminal; add '| gleipnir dump -'");
    Output *output = destination_open(NULL);
    Launch launch;
    if (!output || !launch_piped(&launch, arguments, true))
        return EXIT_FAILURE;
    ssize_t count;
    while ((count = read(launch.trace, output->cursor, output->limit - output->cursor)) > 0) {
        output->cursor += count;
        output_flush(output);
        if (!output_check(output, NULL))
            launch_kill();
    }
    int outcome = launch_wait(&launch);
    return destination_close(output) ? pass_on(outcome) : EXIT_FAILURE;
}

/* Replaces %j, %r and %h. */
static char *name_with(const char *name, const char *rank, const char *host)
{
    g_autofree char *with_job = replace(name, "%j", *place.job ? place.job : "job");
    g_autofree char *with_rank = replace(with_job, "%r", rank);
    return replace(with_rank, "%h", host);
}

/* Ranks have equally many digits, so that a shell lists their traces in order. */
static char *own_name(const char *name)
{
    int digits = g_snprintf(NULL, 0, "%u", MAX(place.size, 1) - 1);
    g_autofree char *rank = g_strdup_printf("%0*u", digits, place.rank);
    return name_with(name, rank, place.host);
}

static void announce_job(const char *name)
{
    g_autofree char *any_pid = replace(name, "%p", "\n");
    g_autofree char *any = name_with(any_pid, "\n", "\n");
    g_auto(GStrv) parts = g_strsplit(any, "\n", -1);
    g_autoptr(GString) glob = g_string_new(*name == '-' ? "./" : "");
    for (char **part = parts; *part; part++) {
        g_autofree char *quoted = spell_for_shell((const char *[]){*part, NULL});
        g_string_append_printf(glob, "%s%s", **part ? quoted : "", part[1] ? "*" : "");
    }
    g_autofree char *next = spell_for_shell((const char *[]){program_invocation_name, "sim", NULL});
    say("each of the %u ranks writes a trace. Next:\n  %s %s", place.size, next, glob->str);
}

/* Says nothing of an older file, which a run that never started has left alone. */
static void announce(const char *name, const char *path, const struct stat *before)
{
    struct stat file;
    if (place.rank || stat(path, &file) < 0 || !S_ISREG(file.st_mode) || !file.st_size ||
        memcmp(&file.st_mtim, &before->st_mtim, sizeof file.st_mtim) == 0)
        return;
    if (place.size > 1) {
        announce_job(name);
        return;
    }
    g_autofree char *size = spell_grouped(file.st_size);
    g_autofree char *operand = g_strconcat(*path == '-' ? "./" : "", path, NULL);
    g_autofree char *next =
        spell_for_shell((const char *[]){program_invocation_name, "info", operand, NULL});
    say("the trace is %s, %s bytes. Next:\n  %s", path, size, next);
}

/* A killed Valgrind does not wait for its recorder, which locks the file until it has finished. */
static void wait_for_recorder(const char *path)
{
    int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY) : -1;
    if (file < 0)
        return;
    TEMP_FAILURE_RETRY(flock(file, LOCK_SH));
    close(file);
}

static int record_to_file(const Arguments *arguments, const char *general_name)
{
    g_autofree char *name = own_name(general_name);
    g_autofree char *escaped = replace(name, "%", "%%");
    g_autofree char *pattern = replace(escaped, "%%p", "%p");
    struct stat before = {0};
    (void)stat(name, &before);
    Launch launch;
    if (!launch_start(&launch, arguments, pattern))
        return EXIT_FAILURE;
    int outcome = launch_wait(&launch);

    g_autofree char *pid = g_strdup_printf("%d", launch.pid);
    g_autofree char *path = replace(name, "%p", pid);
    if (WIFSIGNALED(outcome))
        wait_for_recorder(path);
    announce(general_name, path, &before);
    return pass_on(outcome);
}

static int record_rank(const Arguments *arguments)
{
    const char *stem = output_name ? output_name : "gleipnir.out.%j";
    bool is_complete = strstr(stem, "%r") || strcmp(stem, "/dev/null") == 0;
    g_autofree char *name =
        g_strconcat(stem, is_complete ? NULL : ".%r", strstr(stem, "%h") ? NULL : ".%h", NULL);
    g_autofree char *option =
        g_strdup_printf(RANK_OPTION "=%u,%u,%s,%s", place.rank, place.size, place.host, place.job);
    /* MPI's hwloc does without this part under Valgrind anyway, but each rank would say so. */
    g_setenv("HWLOC_COMPONENTS", "-x86", FALSE);
    unsigned count = g_strv_length(arguments->tool_options);
    g_autofree char **tool_options = g_new0(char *, count + 2);
    memcpy(tool_options, arguments->tool_options, count * sizeof(char *));
    tool_options[count] = option;
    return record_to_file(&(Arguments){arguments->paths, tool_options, arguments->program}, name);
}

static int record(const Arguments *arguments)
{
    if (!arguments->program || arguments->paths[0])
        fail_usage("put the program after --, as in 'gleipnir record -- %s'",
                   arguments->paths[0] ? arguments->paths[0] : "./program");
    if (g_strcmp0(output_name, "") == 0)
        fail_usage("the name after -o is empty");
    launcher_find(&place);
    if (g_strcmp0(output_name, "-") == 0) {
        if (place.size > 1)
            fail_usage("the traces of %u ranks cannot share standard output; give -o a name",
                       place.size);
        return record_to_standard_output(arguments);
    }
    if (place.size)
        return record_rank(arguments);
    return record_to_file(arguments, output_name ? output_name : "gleipnir.out.%p");
}

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_name,
     "The trace; %p is the process id, - standard output [gleipnir.out.%p]", "FILE"},
    {0},
};

const Command record_command = {
    .name = "record",
    .summary = "Run a program and write its binary trace",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .details = "Other options go to Valgrind and the tool, such as --trace-from-start=yes and\n"
               "--trace-children=yes. The exit status is the program's, or 1 if the trace could\n"
               "not be written.\n"
               "Under mpirun or srun, each rank writes gleipnir.out.%j.%r.%h, for its job, rank\n"
               "and host. A name without %r gets .%r.%h added.",
    .options = {options},
    .run = record,
};
