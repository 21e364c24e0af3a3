/* Finds the frames that no traced call has made, and tells the recorder. */
#ifndef GLEIPNIR_TOOL_UNWIND_H
#define GLEIPNIR_TOOL_UNWIND_H

#include "tool/core.h"
#include "trace/events.h"

/* Finds at most about `limit` of the thread's innermost frames. Returns the outermost one's CFA,
 * or 0 if there is none. */
Addr unwind_find(ThreadId tid, UInt limit);

/* The same for a thread that is at the first instruction of the first function on its stack. */
Addr unwind_find_first(ThreadId tid);

/* Sends the frames that were found last. */
void unwind_report(ThreadId tid, FramesOccasion occasion);

#endif
