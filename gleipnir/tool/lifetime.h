/* Opens and ends the trace of each process image: at the start, a fork, an exec and the exit. */
#ifndef GLEIPNIR_TOOL_LIFETIME_H
#define GLEIPNIR_TOOL_LIFETIME_H

#include "tool/core.h"

void lifetime_register(void);
void lifetime_begin(void);

/* Returns once the trace is complete. */
void lifetime_end(void);

/* Ends the trace and the process, as the option asks. */
__attribute__((noreturn)) void lifetime_abort(const HChar *option);

void lifetime_rename_trace(const HChar *name);

/* Writes those of --flush-at and --track-pages. */
void lifetime_report_counters(void);

#endif
