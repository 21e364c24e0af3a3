/* deep DEPTH CHUNKS [late]: recurses, idles at the bottom, and reads the outermost frames from
 * there. With `late`, tracing starts at the bottom. */
#include <stdlib.h>

#include "../names/report.h"

static long chunks;
static int is_late;
static int *of_main;
static int *of_first;

static void at_bottom(void)
{
    if (is_late)
        GL_START;
    for (long i = 0; i < chunks; i++)
        END_CHUNK();
    EXPECT(*of_main, "S LV in_main");
    EXPECT(*of_first, "S LV level");
}

static void descend(int level) /* NOLINT(misc-no-recursion) */
{
    if (!of_first)
        of_first = &level;
    if (level > 1)
        descend(level - 1);
    else
        at_bottom();
}

int main(int argc, char **argv)
{
    int in_main = (int)strtol(argv[1], NULL, 10);
    of_main = &in_main;
    chunks = strtol(argv[2], NULL, 10);
    is_late = argc > 3;
    if (!is_late)
        GL_START;
    descend(in_main);
    EXPECT(in_main, "S LV in_main");
    report_print();
}
