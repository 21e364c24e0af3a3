/* Names a live stream and writes it as text. */
#ifndef GLEIPNIR_RECORDER_TEXT_SINK_H
#define GLEIPNIR_RECORDER_TEXT_SINK_H

#include "recorder/page_frames.h"
#include "recorder/protocol.h"
#include "trace/address_map.h"
#include "trace/sink.h"

/* `frames` is NULL unless the lines are to have physical addresses. */
Sink *text_sink_new(const Tables *tables, VariableFinder finder, const OpenMessage *options,
                    PageFrames *frames);

#endif
