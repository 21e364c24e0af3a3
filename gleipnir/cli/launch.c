#include "cli/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder/protocol.h"

#define TOOL_NAME "gleipnir-amd64-linux"

enum {
    PIPE_BYTES = 1 << 20
};

static _Atomic pid_t running;

static bool has_valgrind_files(const char *folder)
{
    g_autofree char *link = g_build_filename(folder, "vgpreload_core-amd64-linux.so", NULL);
    bool is_there = g_file_test(link, G_FILE_TEST_EXISTS);
    if (!is_there)
        say("%s leads nowhere: Valgrind has moved since Gleipnir was built. Build and install "
            "Gleipnir again",
            link);
    return is_there;
}

/* The folder beside this executable comes first, so a build folder or a moved prefix works. */
static char *folder_beside(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = g_path_get_dirname(self ? self : "/");
    g_autofree char *prefix = g_path_get_dirname(bin);
    return g_build_filename(prefix, "libexec", "gleipnir", NULL);
}

char *launch_find_file(const char *name)
{
    g_autofree char *beside = folder_beside();
    const char *folders[] = {beside, INSTALLED_TOOL_FOLDER};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *find_tool_folder(void)
{
    g_autofree char *tool = launch_find_file(TOOL_NAME);
    g_autofree char *folder = tool ? g_path_get_dirname(tool) : folder_beside();
    if (tool)
        return has_valgrind_files(folder) ? g_steal_pointer(&folder) : NULL;
    say("cannot find " TOOL_NAME " in %s or %s. Install Gleipnir again", folder,
        INSTALLED_TOOL_FOLDER);
    return NULL;
}

void launch_kill(void)
{
    pid_t program = running;
    if (program)
        kill(program, SIGKILL);
}

/* While the program runs, it decides what a signal means, and we stay to finish the trace. */
static void pass_on_signal(int number, siginfo_t *sender, void *context)
{
    (void)context;
    pid_t program = running;
    if (!program || number == SIGPIPE) {
        launch_kill();
        (void)signal(number, SIG_DFL);
        (void)raise(number);
        return;
    }
    /* A key on the terminal has reached the program too. A hang-up may have reached us alone. */
    bool is_key = sender->si_code == SI_KERNEL && number != SIGHUP;
    if (!is_key && sender->si_pid != program)
        kill(program, number);
}

static void pass_on_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct sigaction action = {.sa_sigaction = pass_on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction old;
        /* What nohup ignores stays ignored, for the program too. */
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    (void)signal(SIGCHLD, SIG_DFL);
}

static void refuse_reserved_options(char **options)
{
    static const char *const reserved[] = {"--tool=", "--out=", "--gleipnir-out-file="};
    for (; *options; options++)
        for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
            if (g_str_has_prefix(*options, reserved[i]))
                fail_usage("%s is for plain valgrind; here, -o names the output", *options);
}

static void add_words(GPtrArray *line, char **words)
{
    for (; *words; words++)
        g_ptr_array_add(line, *words);
}

static bool spawn(Launch *launch, const Arguments *arguments, const char *out_file,
                  char **own_options, bool diverts_output)
{
    g_autofree char *folder = find_tool_folder();
    if (!folder)
        return false;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "VALGRIND_LIB", folder, TRUE);
    g_autofree char *out_option = g_strconcat("--gleipnir-out-file=", out_file, NULL);
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    /* A killed Valgrind would leave vgdb's FIFOs behind. */
    add_words(line, (char *[]){VALGRIND_COMMAND, "-q", "--vgdb=no", "--tool=gleipnir",
                               "--out-format=binary", out_option, NULL});
    add_words(line, own_options);
    add_words(line, arguments->tool_options);
    g_ptr_array_add(line, "--");
    add_words(line, arguments->program);
    g_ptr_array_add(line, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (diverts_output)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pass_on_signals();
    int failure = posix_spawnp(&launch->pid, VALGRIND_COMMAND, &actions, NULL, (char **)line->pdata,
                               environment);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        say("cannot run %s: %s. Install Valgrind, then build Gleipnir again", VALGRIND_COMMAND,
            g_strerror(failure));
    else
        running = launch->pid;
    return !failure;
}

static void *wait_for_program(void *data)
{
    Launch *launch = data;
    TEMP_FAILURE_RETRY(waitpid(launch->pid, &launch->outcome, 0));
    running = 0;
    if (launch->keeper >= 0)
        close(launch->keeper);
    return NULL;
}

bool launch_start(Launch *launch, const Arguments *arguments, const char *out_file)
{
    refuse_reserved_options(arguments->tool_options);
    *launch = (Launch){.trace = -1, .keeper = -1};
    return spawn(launch, arguments, out_file, (char *[]){NULL}, false);
}

bool launch_piped(Launch *launch, const Arguments *arguments, bool records_children)
{
    refuse_reserved_options(arguments->tool_options);
    *launch = (Launch){.trace = -1, .keeper = -1};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        say("cannot make a pipe for the trace: %s", g_strerror(errno));
        return false;
    }
    launch->trace = ends[0];
    launch->keeper = ends[1];
    fcntl(launch->trace, F_SETPIPE_SZ, PIPE_BYTES);
    /* The recorder opens our end by name. Were it inherited, the program would see a descriptor
     * too many, and any daemon that it started would keep the trace from ending. */
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), launch->keeper);
    if (!spawn(launch, arguments, path,
               (char *[]){records_children ? NULL : FIRST_ONLY_OPTION, NULL}, true))
        return false;
    launch->waiter = g_thread_new("waiter", wait_for_program, launch);
    return true;
}

int launch_as_host(Launch *launch, const Arguments *arguments)
{
    refuse_reserved_options(arguments->tool_options);
    *launch = (Launch){.trace = -1, .keeper = -1};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        say("cannot make a socket for the trace: %s", g_strerror(errno));
        return -1;
    }
    /* Neither may stand in for a closed standard stream. The tool hides its own from the program.
     */
    int ours = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int tools = fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1);
    close(ends[0]);
    close(ends[1]);
    g_autofree char *option = g_strdup_printf(HOST_OPTION "=%d", tools);
    bool has_started =
        spawn(launch, arguments, "/dev/null", (char *[]){FIRST_ONLY_OPTION, option, NULL}, true);
    close(tools);
    if (!has_started) {
        close(ours);
        return -1;
    }
    launch->waiter = g_thread_new("waiter", wait_for_program, launch);
    return ours;
}

bool launch_has_trace(const Launch *launch)
{
    struct pollfd pipe_end = {launch->trace, POLLIN, 0};
    TEMP_FAILURE_RETRY(poll(&pipe_end, 1, -1));
    return pipe_end.revents & POLLIN;
}

int launch_wait(Launch *launch)
{
    if (!launch->waiter) {
        wait_for_program(launch);
        return launch->outcome;
    }
    static char dropped[PIPE_BYTES];
    while (launch->trace >= 0 && read(launch->trace, dropped, sizeof dropped) > 0)
        continue;
    if (launch->trace >= 0)
        close(launch->trace);
    g_thread_join(launch->waiter);
    return launch->outcome;
}
