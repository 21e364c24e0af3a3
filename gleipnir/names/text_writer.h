/* Writes accesses and events as the lines of a text trace; docs/trace-format.md has the grammar. */
#ifndef GLEIPNIR_NAMES_TEXT_WRITER_H
#define GLEIPNIR_NAMES_TEXT_WRITER_H

#include "names/replay.h"

typedef struct TextWriter TextWriter;

TextWriter *text_writer_new(const Tables *tables);
void text_writer_free(TextWriter *writer);

void text_write_accesses(TextWriter *writer, Output *output, uint32_t thread,
                         const Access *accesses, size_t count);

/* Writes nothing for an event that has no line. The process has already applied the event. */
void text_write_event(Output *output, const Process *process, const Event *event);

#endif
