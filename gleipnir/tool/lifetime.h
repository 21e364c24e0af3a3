/* Opens and ends the trace of each process image: at the start, a fork, an exec and the exit. */
#ifndef GLEIPNIR_TOOL_LIFETIME_H
#define GLEIPNIR_TOOL_LIFETIME_H

#include "tool/core.h"

void lifetime_register(void);
void lifetime_begin(void);

/* Returns once the trace is complete. */
void lifetime_end(void);

#endif
