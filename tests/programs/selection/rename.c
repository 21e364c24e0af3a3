#include <sys/wait.h>
#include <unistd.h>

#include "gleipnir.h"

static volatile int before, after;

int main(int argc, char **argv)
{
    GL_START;
    before = argc;
    if (chdir("/"))
        return 1;
    GL_RENAME_TRACE(argv[1]);
    if (fork())
        wait(NULL);
    after = 1;
    return 0;
}
