#include "cli/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"

bool is_stream(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool copy_all(int from, int to)
{
    char bytes[1 << 16];
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes))) > 0) {
        for (ssize_t done = 0, written; done < size; done += written) {
            written = TEMP_FAILURE_RETRY(write(to, bytes + done, size - done));
            if (written < 0)
                return false;
        }
    }
    return size == 0;
}

int spool(const char *path, const char *name)
{
    (void)signal(SIGXFSZ, SIG_IGN);
    g_autofree char *pattern = g_build_filename(g_get_tmp_dir(), "gleipnir-XXXXXX", NULL);
    int copy = mkostemp(pattern, O_CLOEXEC);
    int stream = copy < 0 || unlink(pattern) < 0 ? -1
                 : strcmp(path, "-") == 0        ? dup(STDIN_FILENO)
                                                 : open(path, O_RDONLY | O_CLOEXEC);
    bool is_copied = stream >= 0 && copy_all(stream, copy);
    if (!is_copied) {
        say("cannot keep a copy of the trace of %s in %s: %s. Set TMPDIR to a folder with room, or "
            "name a trace file",
            name, g_get_tmp_dir(), g_strerror(errno));
        close(copy);
    }
    close(stream);
    return is_copied ? copy : -1;
}
