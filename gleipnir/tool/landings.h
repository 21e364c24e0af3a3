/* A landing is where a jump to another stack ends, as in swapcontext or longjmp. No traced call may
 * have made the frames there: the coroutine is new, or was suspended before tracing started. */
#ifndef GLEIPNIR_TOOL_LANDINGS_H
#define GLEIPNIR_TOOL_LANDINGS_H

#include "tool/core.h"

/* If the anchored block `in` ends in such a jump, makes `out` report the frames that it finds. */
void landings_watch(IRSB *out, const IRSB *in);

/* The recorder needs the frames of every landing once more. */
void landings_forget(void);

#endif
