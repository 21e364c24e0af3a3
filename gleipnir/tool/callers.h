/* Identifies the chain of calls that leads to an allocation, as far out as the recorder cares. It
 * is asked once about each chain. Most end at the direct caller, and need no unwinding. */
#ifndef GLEIPNIR_TOOL_CALLERS_H
#define GLEIPNIR_TOOL_CALLERS_H

#include "recorder/protocol.h"
#include "tool/core.h"

/* `pc` is in the thread's frame number `depth`, where the chain starts. */
CallerAnswer callers_identify(ThreadId tid, Addr pc, UInt depth);

/* Code has been replaced. */
void callers_forget_all(void);

#endif
