/* family HOW [COUNT]: takes steps 0 to 9, starts a child in that way, then takes steps 10 to 19. A
 * child takes steps from 100, and a new image from 200. */
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "steps.h"

static char self[PATH_MAX];
static char *image[] = {self, "image", "10", NULL};
static long count = 10;

static void run_image(void)
{
    execv(self, image);
    _exit(99);
}

static void live_as_child(const char *how)
{
    if (!strcmp(how, "daemon") && daemon(0, 0) < 0)
        _exit(99);
    take_steps(100, 100 + count);
    if (!strcmp(how, "chdir") && (chdir("elsewhere") < 0 || unsetenv("LABEL") < 0))
        _exit(99);
    if (!strcmp(how, "exec") || !strcmp(how, "chdir"))
        run_image();
    if (!strcmp(how, "block")) {
        printf("%d\n", getpid());
        (void)fflush(stdout);
        (void)getchar();
    }
    _exit(5);
}

static void use_up_descriptors(void)
{
    while (dup(STDIN_FILENO) >= 0)
        continue;
}

static void start_child(const char *how)
{
    pid_t child;
    if (!strcmp(how, "crowded"))
        use_up_descriptors();
    if (!strcmp(how, "posix_spawn")) {
        posix_spawn(&child, self, NULL, NULL, image, __environ);
    } else if (!strcmp(how, "vfork")) {
        /* NOLINTBEGIN(clang-analyzer-*): vfork is what is tested. */
        if (vfork() == 0)
            run_image();
        /* NOLINTEND(clang-analyzer-*) */
    } else if (!strcmp(how, "failed_exec")) {
        execl("/absent", "absent", NULL);
    } else if (!strcmp(how, "replace")) {
        run_image();
    } else if (fork() == 0) {
        live_as_child(how);
    }
}

int main(int argc, char **argv)
{
    if (!realpath(argv[0], self))
        return 99;
    if (argc > 2)
        count = strtol(image[2] = argv[2], NULL, 10);
    GL_START;
    if (!strcmp(argv[1], "image")) {
        take_steps(200, 200 + count);
        return 6;
    }
    take_steps(0, 10);
    start_child(argv[1]);
    int status;
    while (wait(&status) > 0)
        printf("child %d\n", WEXITSTATUS(status));
    take_steps(10, 20);
    return errno != ECHILD;
}
