/* Whether the program is being traced, and whether its code is instrumented.
 *
 * Tracing is wanted while the markers, the window and --trace-fn all allow it, and on while the
 * running thread is also in scope.
 *
 * Until it is first wanted, code runs plain. A start throws plain translations away. A stop keeps
 * the instrumented ones and discards their records, so that toggling is cheap, and goes back to
 * plain code only once that is likely to pay for translating everything twice.
 */
#ifndef GLEIPNIR_TOOL_TRACING_H
#define GLEIPNIR_TOOL_TRACING_H

#include "tool/core.h"

void tracing_init(void);

/* The program is loaded, and about to run its first instruction. */
void tracing_begin(void);

Bool tracing_is_wanted(void);
Bool tracing_is_on(void);

/* Whether new translations are instrumented. */
Bool tracing_instruments(void);
void tracing_note_translation(void);

/* Whether tracing is to start just before this code, which is about to run for the first time. */
Bool tracing_starts_at(Addr pc);

/* From generated code: act on a marker, or on any other change of what is wanted. They return
 * whether all translations must be discarded before the program goes on. */
Bool tracing_switch(Bool on, Bool is_global);
Bool tracing_update(void);

/* Appends a call that returns as those do. If it discards, the program goes on at `resume`. */
void tracing_add_switch(IRSB *out, IRDirty *call, Addr resume);

/* The thread is about to run. */
void tracing_follow_thread(ThreadId tid);

/* Call only outside generated code. */
void tracing_switch_from_outside(Bool on);
void tracing_review_translations(ULong blocks_done);

/* Tells the user if the trace is empty because tracing never started. */
void tracing_explain_empty_trace(void);

Addr program_entry_point(void);
UWord program_auxiliary_value(UWord type);

#endif
