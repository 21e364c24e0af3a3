/* Variables with static storage, in each section and scope. */
#include "parts.h"
#include "report.h"

int initialised = 1;
double zeroed;
char before, between, after;
const short constants[3] = {1, 2, 3};
const char *pointer = "text";
enum {
    RED,
    GREEN
} colour;
int cube[2][3][4];
static long twin[2];

/* The declaration has no bound, and only the definition has an address. */
extern int declared_first[];
int declared_first[5];

NOINLINE static void first_counter(void)
{
    static int calls;
    DECLARE(calls);

    EXPECT(calls, "G GV calls");
}

NOINLINE static void second_counter(void)
{
    static char calls[4];
    DECLARE(calls);

    EXPECT(calls[3], "G GS calls[3]");
}

/* One instruction that meets a different object each time. */
NOINLINE static void visit(const int *item, const char *expected)
{
    EXPECT(*item, expected);
}

void check_globals(void)
{
    int visitor = 0;
    DECLARE(visitor);
    DECLARE(between);
    DECLARE(cube);
    DECLARE(twin);

    EXPECT(initialised, "G GV initialised");
    EXPECT(zeroed, "G GV zeroed");
    EXPECT_AT(char, (char *)&zeroed + 7, "G GV zeroed");
    EXPECT(before, "G GV before");
    EXPECT(between, "G GV between");
    EXPECT(after, "G GV after");
    EXPECT(constants[2], "G GS constants[2]");
    EXPECT(pointer, "G GV pointer");
    EXPECT(*pointer, "G");
    EXPECT_AT(unsigned, &colour, "G GV colour");
    EXPECT(twin[1], "G GS twin[1]");
    EXPECT(declared_first[4], "G GS declared_first[4]");
    first_counter();
    second_counter();

    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 4; k++)
                EXPECT(cube[i][j][k], "G GS cube[%d][%d][%d]", i, j, k);

    for (int i = 0; i < 2; i++) {
        visit(&cube[1][2][3], "G GS cube[1][2][3]");
        visit(&cube[0][0][0], "G GS cube[0][0][0]");
        visit(&initialised, "G GV initialised");
        visit(&visitor, "S LV visitor");
    }
}
