/* Names a live stream and writes it as text. */
#ifndef GLEIPNIR_RECORDER_TEXT_SINK_H
#define GLEIPNIR_RECORDER_TEXT_SINK_H

#include "trace/sink.h"
#include "trace/tables.h"

Sink *text_sink_new(const Tables *tables, VariableFinder finder, bool with_instructions);

#endif
