/* subreaper COMMAND...: runs it as a process that adopts its orphaned descendants. */
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0)
        execvp(argv[1], argv + 1);
    return 99;
}
