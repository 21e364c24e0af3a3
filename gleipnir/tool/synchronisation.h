/* Reports system calls, and what orders one thread after another: futex wake-ups and joins. */
#ifndef GLEIPNIR_TOOL_SYNCHRONISATION_H
#define GLEIPNIR_TOOL_SYNCHRONISATION_H

#include "tool/watches.h"

void synchronisation_init(void);

void synchronisation_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void synchronisation_after_syscall(ThreadId tid, UInt number, const UWord *arguments,
                                   SysRes result);

/* Appends what goes before the first instruction of pthread_join and its kin. */
void synchronisation_add_join_hook(IRSB *out, WatchKind kind);

/* The thread's exit has been reported. */
void synchronisation_end_thread(ThreadId tid);

/* In a forked child, where the other threads' numbers mean nothing. */
void synchronisation_forget_threads(void);

#endif
