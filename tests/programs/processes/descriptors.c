/* Closes, then redirects, every descriptor, and leaves its folder. Its output goes to ./kept. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "steps.h"

int main(void)
{
    int limit = (int)sysconf(_SC_OPEN_MAX);
    GL_START;
    take_steps(0, 10);
    for (int descriptor = 0; descriptor < limit + 32; descriptor++)
        close(descriptor);
    closefrom(0);
    take_steps(10, 20);
    int first = open("kept", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (fork() == 0) {
        dprintf(first, "the child's next is %d\n", dup(first));
        _exit(0);
    }
    wait(NULL);
    dprintf(first, "the first is %d, the next %d\n", first, dup(first));
    for (int descriptor = 1; descriptor < limit + 32; descriptor++)
        dup2(first, descriptor);
    if (chdir("/") < 0)
        return 1;
    take_steps(20, 30);
    puts("done");
}
