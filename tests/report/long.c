/* More than the report can keep: 3 * 2^20 loads, of which a third are of `rare`, and 2^14 marks.
 * The loop has a period, which a fixed sampling gap could fall in step with. */
#include "gleipnir.h"

static volatile char rare[256], common[256];

int main(void)
{
    int sum = 0;
    GL_START_INSTR;
    for (int i = 0; i < 1 << 20; i++) {
        if (i % 64 == 0)
            GL_MARK_STR("tick");
        if (i == 1 << 18)
            GL_MARK_STR("quarter");
        sum += rare[i % 256];
        sum += common[i % 256];
        sum += common[i % 2];
    }
    GL_STOP_INSTR;
    return sum;
}
