/* Writes a trace stream as a binary trace. */
#ifndef GLEIPNIR_TRACE_BINARY_WRITER_H
#define GLEIPNIR_TRACE_BINARY_WRITER_H

#include "trace/address_map.h"
#include "trace/job.h"
#include "trace/sink.h"

/* `command` ends in NULL, and must last as long as the sink. */
Sink *binary_sink_new(const Tables *tables, VariableFinder finder, const char *const *command,
                      const JobPlace *place);

#endif
