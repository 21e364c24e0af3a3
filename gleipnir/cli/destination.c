#include "cli/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/progress.h"

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

Output *destination_open(const char *path)
{
    const char *name = is_standard(path) ? "standard output" : path;
    int descriptor = is_standard(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        say("cannot write %s: %s", name, g_strerror(errno));
        return NULL;
    }
    /* A pipe often ends in a pager. */
    if (isatty(descriptor) || lseek(descriptor, 0, SEEK_CUR) < 0)
        progress_disable();
    return output_new(descriptor, name);
}

bool destination_check(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (is_standard(path) || access(path, W_OK) == 0 ||
        (errno == ENOENT && access(folder, W_OK | X_OK) == 0))
        return true;
    say("cannot write %s: %s", path, g_strerror(errno));
    return false;
}

bool destination_close(Output *output)
{
    g_autoptr(GError) error = NULL;
    if (!output_close(output, &error) && error->code != G_FILE_ERROR_PIPE)
        say("%s", error->message);
    return !error;
}

static bool is_regular_file(const char *path, int standard, struct stat *file)
{
    int result = is_standard(path) ? fstat(standard, file) : stat(path, file);
    return result == 0 && S_ISREG(file->st_mode);
}

void destination_protect(const char *path, char **traces)
{
    struct stat target;
    struct stat trace;
    if (!is_regular_file(path, STDOUT_FILENO, &target))
        return;
    for (; *traces; traces++)
        if (is_regular_file(*traces, STDIN_FILENO, &trace) && trace.st_dev == target.st_dev &&
            trace.st_ino == target.st_ino)
            fail_usage("%s is both the trace and the output; name another output", *traces);
}
