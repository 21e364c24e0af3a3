/* Without -fPIC, a program holds its own copy of a library's variable. */
#include "parts.h"
#include "report.h"

int main(void)
{
    GL_START;
    EXPECT(exported[3], "G GS exported[3]");
    report_print();
    return 0;
}
