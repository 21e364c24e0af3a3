/* -DSTART and -DSTOP give the statements around the store to `inside`. */
#include "gleipnir.h"

#ifndef START
#define START (void)0
#endif
#ifndef STOP
#define STOP (void)0
#endif

int inside;

void region(void)
{
    START;
    inside = 1;
    STOP;
}
