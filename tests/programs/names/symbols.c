/* Built without -g, so that only the ELF symbols give names. */
#include "report.h"

int scalar = 1;
static long file_scope;
short table[8];

struct {
    int left, right;
} pair;

int main(void)
{
    int local = 0;

    GL_START;
    EXPECT(scalar, "G GV scalar");
    EXPECT(file_scope, "G GV file_scope");
    EXPECT(table[0], "G GS table");
    EXPECT(table[7], "G GS table");
    EXPECT(pair.right, "G GS pair");
    EXPECT_AT(uint64_t, &pair, "G GV pair");
    EXPECT(local, "S");
    report_print();
    return 0;
}
