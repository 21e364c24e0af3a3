#include "recorder/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_FREE_DESCRIPTOR = 3
};

/* Two traces cannot share a pipe or a file, and nothing can be created beside a device. */
static char *name_for_later_image(const OpenMessage *request)
{
    if (request->to_standard_output || g_str_has_prefix(request->path, "/dev/fd/") ||
        g_str_has_prefix(request->path, "/dev/std") || g_str_has_prefix(request->path, "/proc/"))
        return g_strdup_printf("gleipnir.out.%u", request->pid);
    if (request->path_has_pid)
        return g_strdup(request->path);
    return g_strdup_printf("%s.%u", request->path, request->pid);
}

static int create_new_file(const OpenMessage *request, char **name)
{
    g_autofree char *stem = name_for_later_image(request);
    *name = g_strdup(stem);
    for (unsigned image = 2;; image++) {
        int descriptor = open(*name, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
        g_free(*name);
        *name = g_strdup_printf("%s.%u", stem, image);
    }
}

static int open_file(const OpenMessage *request, char **name)
{
    if (!request->is_first_image && strcmp(request->path, "/dev/null") != 0)
        return create_new_file(request, name);
    *name = g_strdup(request->to_standard_output ? "standard output" : request->path);
    if (request->to_standard_output)
        return fcntl(STDOUT_FILENO, F_DUPFD, FIRST_FREE_DESCRIPTOR);
    return open(request->path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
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

Output *trace_file_open(const OpenMessage *request, bool close_others, GError **error)
{
    g_autofree char *name = NULL;
    int descriptor = open_file(request, &name);
    if (descriptor < 0) {
        int cause = errno;
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause),
                    "cannot create %s: %s. Name another file with --gleipnir-out-file", name,
                    g_strerror(cause));
        return NULL;
    }
    return output_new(close_others ? close_inherited_descriptors(descriptor) : descriptor, name);
}
