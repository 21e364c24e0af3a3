/* Which functions the tool is to watch: the allocator's, and the Fortran module's markers. */
#ifndef GLEIPNIR_RECORDER_WATCHED_H
#define GLEIPNIR_RECORDER_WATCHED_H

#include "debuginfo/debuginfo.h"
#include "recorder/protocol.h"

void find_watched_functions(DebugInfo *info, WatchAnswer *answer);

#endif
