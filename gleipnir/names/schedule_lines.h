/* Spells the events that only a binary trace has: how threads take turns and wait for each other,
 * system calls and signals. docs/trace-format.md lists the lines. */
#ifndef GLEIPNIR_NAMES_SCHEDULE_LINES_H
#define GLEIPNIR_NAMES_SCHEDULE_LINES_H

#include "trace/process.h"

/* Sets the line, and returns whether the event is one of them. */
bool spell_schedule_event(GString *line, const Process *process, const Event *event);

#endif
