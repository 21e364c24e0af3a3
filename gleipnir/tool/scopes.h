/* Chooses what to trace by where a thread is: --trace-fn, --ignore-below-fn, --abort-at-fn and
 * --ignore-sonames. A thread is inside a function until its stack pointer passes the return
 * address, which covers tail calls, longjmp and exceptions. */
#ifndef GLEIPNIR_TOOL_SCOPES_H
#define GLEIPNIR_TOOL_SCOPES_H

#include "tool/core.h"

void scopes_init(void);

/* Whether a function that an option names starts here. It must then start a block. */
Bool scopes_watch(Addr pc);

/* Append what goes before a block's first instruction, and after its last. */
void scopes_add_entry_hook(IRSB *out, Addr pc);
void scopes_add_exit_hook(IRSB *out);

/* Whether the instruction is in a library that is left out. */
Bool scopes_ignore_code(Addr pc);

/* Whether some thread is where --trace-fn wants it, and whether this one is to be traced. */
Bool scopes_want_tracing(void);
Bool scopes_allow(ThreadId tid);

void scopes_resume_thread(ThreadId tid);
void scopes_end_thread(ThreadId tid);

/* Tells the user of each name that has matched nothing. */
void scopes_report_unmatched(void);

#endif
