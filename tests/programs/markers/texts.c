#include "gleipnir.h"

int main(void)
{
    char changing[] = "step0";

    GL_START;
    GL_MARK_STR("plain");
    GL_MARK_STR("two words\tand\n100%\x01\x7f");
    GL_UMSG("50%s done");
    GL_STOP;
    for (int i = 0; i < 2; i++) {
        changing[4]++;
        GL_START;
        GL_MARK_STR(changing);
        GL_STOP;
    }
    return 0;
}
