/* The recorder as a process. The tool starts it, with their socket as standard input. It lives as
 * long as one process image. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/protocol.h"
#include "recorder/recorder.h"

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], PROTOCOL_VERSION) != 0) {
        g_printerr("%s: only the Valgrind tool of the same Gleipnir release can run this.\n",
                   argv[0]);
        return 2;
    }
    /* Failed writes give errors to report, and the recorders of children leave no zombies. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGCHLD, SIG_IGN);

    static Recorder *recorder;
    recorder = recorder_new(STDIN_FILENO, NULL);
    if (!recorder) {
        g_printerr("%s: cannot attach the tool's shared memory: %s.\n", argv[0], g_strerror(errno));
        return EXIT_FAILURE;
    }
    while (recorder_step(recorder))
        continue;
    return EXIT_SUCCESS;
}
