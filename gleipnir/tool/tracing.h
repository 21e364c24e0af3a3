/* Whether the program is being traced, and whether its code is instrumented.
 *
 * The two differ. Before the first start, code runs plain. A start throws plain translations away.
 * A stop keeps the instrumented ones and discards their records, so that toggling is cheap, and
 * goes back to plain code only once that is likely to pay for translating everything twice.
 */
#ifndef GLEIPNIR_TOOL_TRACING_H
#define GLEIPNIR_TOOL_TRACING_H

#include "tool/core.h"

void tracing_init(void);

Bool tracing_is_on(void);

/* Whether new translations are instrumented. */
Bool tracing_instruments(void);
void tracing_note_translation(void);

/* Whether tracing is to start just before this code, which is about to run for the first time. */
Bool tracing_starts_at(Addr pc);

/* Returns whether all translations must be discarded before the program goes on. */
Bool tracing_start(void);
void tracing_stop(void);

/* Call only outside generated code. */
void tracing_drop_idle_instrumentation(void);

/* Tells the user if the trace is empty because tracing never started. */
void tracing_explain_empty_trace(void);

Addr program_entry_point(void);
UWord program_auxiliary_value(UWord type);

#define ALL_CODE_START 0x1000ULL
#define ALL_CODE_SIZE (~0xfffULL)

#endif
