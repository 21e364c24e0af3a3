/* Finds the frames that a thread entered while tracing was off. */
#ifndef GLEIPNIR_TOOL_UNWIND_H
#define GLEIPNIR_TOOL_UNWIND_H

#include "tool/core.h"

void unwind_and_report(ThreadId tid, UInt thread_number);

#endif
