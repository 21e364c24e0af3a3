/* Chooses and opens the file that a process image's trace goes to. */
#ifndef GLEIPNIR_RECORDER_TRACE_FILE_H
#define GLEIPNIR_RECORDER_TRACE_FILE_H

#include "recorder/protocol.h"
#include "trace/output.h"

/* Also closes every other descriptor above the socket, if `close_others`. */
Output *trace_file_open(const OpenMessage *request, bool close_others, GError **error);

#endif
