/* Chooses and opens the file that a process image's trace goes to. */
#ifndef GLEIPNIR_RECORDER_TRACE_FILE_H
#define GLEIPNIR_RECORDER_TRACE_FILE_H

#include "recorder/protocol.h"
#include "trace/output.h"

typedef struct {
    char *path;       /* NULL unless it is a regular file of the trace's own */
    char *given_name; /* by GL_RENAME_TRACE; a forked child keeps it */
} TraceFile;

/* Also closes every other descriptor above the socket, if `close_others`. */
Output *trace_file_open(TraceFile *file, const OpenMessage *request, bool close_others,
                        GError **error);

/* To <name>.<pid>, but never over another file. */
bool trace_file_rename(TraceFile *file, const char *name, uint32_t pid, GError **error);

#endif
