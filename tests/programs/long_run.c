/* Enough records, at addresses that cannot be derived, to go round the ring several times. */
#include "gleipnir.h"

volatile unsigned char cells[251];

int main(void)
{
    GL_START;
    for (unsigned i = 0; i < 3000000; i++)
        cells[i % sizeof cells] = 1;
    GL_STOP;
    return 0;
}
