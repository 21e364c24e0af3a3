#include "recorder/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_FREE_DESCRIPTOR = 3,
    FIFO_RETRY_MILLISECONDS = 10
};

static int create_file(const TraceFile *file, const char *name)
{
    (void)file;
    return open(name, O_WRONLY | O_CREAT | O_EXCL, 0666);
}

/* Network file systems have links, but no rename that spares an existing file. */
static int move_file(const TraceFile *file, const char *name)
{
    if (strcmp(file->path, name) == 0 ||
        renameat2(AT_FDCWD, file->path, AT_FDCWD, name, RENAME_NOREPLACE) == 0)
        return 0;
    return errno != EINVAL || link(file->path, name) < 0 ? -1 : unlink(file->path);
}

/* Tries the stem, then <stem>.2 and so on, and returns what `claim` did. */
static int claim_free_name(const TraceFile *file, const char *stem,
                           int (*claim)(const TraceFile *, const char *), char **name)
{
    *name = g_strdup(stem);
    for (unsigned image = 2;; image++) {
        int result = claim(file, *name);
        if (result >= 0 || errno != EEXIST)
            return result;
        g_free(*name);
        *name = g_strdup_printf("%s.%u", stem, image);
    }
}

static bool is_fifo(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* Waits for a FIFO's reader, but not once the tool, whose socket is standard input, has died. */
static int open_first_file(const char *path)
{
    if (!is_fifo(path))
        return open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    for (;;) {
        int descriptor = open(path, O_WRONLY | O_NONBLOCK);
        if (descriptor >= 0 && fcntl(descriptor, F_SETFL, 0) == 0)
            return descriptor;
        if (errno != ENXIO ||
            poll(&(struct pollfd){STDIN_FILENO, POLLRDHUP, 0}, 1, FIFO_RETRY_MILLISECONDS) > 0)
            return -1;
    }
}

static int open_file(const TraceFile *file, const OpenMessage *request, char **name)
{
    if (!request->is_first_image && strcmp(request->path, "/dev/null") != 0) {
        g_autofree char *stem = file->given_name
                                    ? g_strdup_printf("%s.%u", file->given_name, request->pid)
                                    : g_strdup(request->path);
        return claim_free_name(file, stem, create_file, name);
    }
    *name = g_strdup(request->to_standard_output ? "standard output" : request->path);
    if (request->to_standard_output)
        return fcntl(STDOUT_FILENO, F_DUPFD, FIRST_FREE_DESCRIPTOR);
    return open_first_file(request->path);
}

/* Whoever reads the program's pipes must see them end when the program closes them. */
static int close_inherited_descriptors(int kept)
{
    dup2(kept, FIRST_FREE_DESCRIPTOR);
    closefrom(FIRST_FREE_DESCRIPTOR + 1);
    int nothing = open("/dev/null", O_WRONLY);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
    if (nothing > FIRST_FREE_DESCRIPTOR)
        close(nothing);
    return FIRST_FREE_DESCRIPTOR;
}

Output *trace_file_open(TraceFile *file, const OpenMessage *request, bool close_others,
                        GError **error)
{
    g_autofree char *name = NULL;
    int descriptor = open_file(file, request, &name);
    if (descriptor < 0) {
        int cause = errno;
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause),
                    "cannot create %s: %s. Name another file with --gleipnir-out-file", name,
                    g_strerror(cause));
        return NULL;
    }
    struct stat status;
    bool is_own = !(request->to_standard_output && request->is_first_image) &&
                  lstat(name, &status) == 0 && S_ISREG(status.st_mode);
    if (is_own) /* lets others wait for the recorder of a killed program */
        flock(descriptor, LOCK_EX | LOCK_NB);
    g_free(file->path);
    file->path = is_own ? g_strdup(name) : NULL;
    return output_new(close_others ? close_inherited_descriptors(descriptor) : descriptor, name);
}

bool trace_file_rename(TraceFile *file, const char *name, uint32_t pid, GError **error)
{
    g_autofree char *stem = g_strdup_printf("%s.%u", name, pid);
    g_autofree char *path = NULL;
    if (!file->path || claim_free_name(file, stem, move_file, &path) < 0) {
        const char *cause = file->path ? g_strerror(errno) : "it is not going to a regular file";
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot rename the trace to %s: %s",
                    stem, cause);
        return false;
    }
    g_free(file->path);
    g_free(file->given_name);
    *file = (TraceFile){g_steal_pointer(&path), g_strdup(name)};
    return true;
}
