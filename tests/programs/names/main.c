/* Tracing starts three frames deep, so these frames are known only by unwinding. */
#include <stdlib.h>

#include "parts.h"
#include "report.h"

NOINLINE static void start(const int *first, const short *second, const long *third)
{
    char innermost = 0;

    GL_START;
    EXPECT(innermost, "S LV innermost");
    EXPECT(*first, "S LV outermost");
    EXPECT(second[1], "S LS middle[1]");
    EXPECT(*third, "S LV early_parameter");
}

NOINLINE static void before_start(const int *first, long early_parameter)
{
    short middle[3] = {0};

    start(first, middle, &early_parameter);
    EXPECT(middle[2], "S LS middle[2]");
}

int main(void)
{
    int outermost = 0;
    long *block = calloc(4, sizeof *block);

    before_start(&outermost, 1);
    {
        DECLARE(outermost);
        check_globals();
        check_locals();
        check_members();
        check_library(&outermost);
        EXPECT(outermost, "S LV outermost");
    }
    EXPECT(exported[3], "G GS exported[3]");
    EXPECT(block[2], "H");
    report_print();
    free(block);
    return 0;
}
