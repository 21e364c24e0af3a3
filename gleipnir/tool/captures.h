/* Which values the recorder wants captured. It is asked once per function. */
#ifndef GLEIPNIR_TOOL_CAPTURES_H
#define GLEIPNIR_TOOL_CAPTURES_H

#include "recorder/protocol.h"
#include "tool/core.h"

void captures_init(void);

/* The captures of the function that holds pc, or NULL if it has none. */
const FunctionAnswer *captures_around(Addr pc);

/* The code in this range is new or gone. Returns whether any of it had been asked about. */
Bool captures_forget(Addr start, SizeT size);

#endif
