/* Names a live stream and writes it as text. */
#ifndef GLEIPNIR_RECORDER_TEXT_SINK_H
#define GLEIPNIR_RECORDER_TEXT_SINK_H

#include "trace/address_map.h"
#include "trace/sink.h"

Sink *text_sink_new(const Tables *tables, VariableFinder finder, bool with_instructions);

#endif
