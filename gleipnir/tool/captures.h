/* Which values the recorder wants captured. A question makes the tool wait, so it is asked once
 * per function, and only about those with a frame pointer. */
#ifndef GLEIPNIR_TOOL_CAPTURES_H
#define GLEIPNIR_TOOL_CAPTURES_H

#include "recorder/protocol.h"
#include "tool/core.h"

void captures_init(void);

/* A file's code has been mapped here. */
void captures_note_code(Addr start, SizeT size);

/* The captures of the function that holds pc; NULL if it has none, or none can matter at pc. */
const FunctionAnswer *captures_around(Addr pc);

/* The code in this range is new or gone. Returns whether any of it was known as code. */
Bool captures_forget(Addr start, SizeT size);

#endif
