/* Writes accesses and events as the lines of a text trace; docs/trace-format.md has the grammar. */
#ifndef GLEIPNIR_NAMES_TEXT_WRITER_H
#define GLEIPNIR_NAMES_TEXT_WRITER_H

#include "names/replay.h"
#include "trace/output.h"

typedef struct TextWriter TextWriter;

TextWriter *text_writer_new(const Tables *tables);
void text_writer_free(TextWriter *writer);

void text_write_accesses(TextWriter *writer, Output *output, uint32_t thread,
                         const Access *accesses, size_t count);

/* Sets the line, without its newline, and returns whether the event has one. The process has
 * already applied the event. */
bool text_spell_event(GString *line, const Process *process, const Heap *heap, const Event *event);

#endif
