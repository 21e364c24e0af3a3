/* Stores the state of the process, so that reading can start at a chunk. */
#ifndef GLEIPNIR_TRACE_BINARY_CHECKPOINT_H
#define GLEIPNIR_TRACE_BINARY_CHECKPOINT_H

#include "trace/cursor.h"
#include "trace/process.h"

void checkpoint_encode(const Process *process, GString *bytes);

/* NULL if the bytes are malformed. The instruction count is left at 0. */
Process *checkpoint_decode(const Tables *tables, Bytes bytes);

#endif
