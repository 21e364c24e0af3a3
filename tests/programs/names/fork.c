/* Forks with records pending, two frames deep. Given a command, the child goes on to run it. */
#include <sys/wait.h>
#include <unistd.h>

#include "report.h"

int before_fork, in_child, in_parent;

NOINLINE static int split(const int *callers_local, char **command)
{
    short inherited[2] = {0};
    int status = 0;

    before_fork = 1;
    if (fork() == 0) {
        report_forget();
        in_child = 1;
    } else {
        wait(&status);
        in_parent = 1;
    }
    EXPECT(inherited[1], "S LS inherited[1]");
    EXPECT(*callers_local, "S LV in_main");
    if (in_child && command[0]) {
        report_print();
        GL_START;
        in_child = 2;
        execv(command[0], command);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

int main(int argc, char **argv)
{
    int in_main = argc;

    GL_START;
    int status = split(&in_main, argv + 1);
    EXPECT(in_main, "S LV in_main");
    report_print();
    return status;
}
