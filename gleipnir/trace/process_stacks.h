/* Which stacks a process has, and which of them runs. Only process.c uses these; the rest of
 * process_stacks.c is declared in process.h. */
#ifndef GLEIPNIR_TRACE_PROCESS_STACKS_H
#define GLEIPNIR_TRACE_PROCESS_STACKS_H

#include "trace/process.h"

void stacks_init(Process *process);
void stacks_deinit(Process *process);

void stacks_begin_thread(Process *process, Thread *thread);
void stacks_resume_thread(Process *process, Thread *thread);
void stacks_end_thread(Process *process, Thread *thread);

/* An empty range is the top of a stack of unknown size. */
void stacks_move(Process *process, Stack *stack, uint64_t start, uint64_t end);

/* These apply an event to the running thread. */
void stacks_set_bounds(Process *process, const RangeEvent *range);
void stacks_add_frames(Process *process, const Event *event);
void stacks_enter_handler(Process *process, const SignalEvent *signal);

/* Tracing has stopped, so the stacks that no thread is on may change unseen. */
void stacks_forget_left(Process *process);

#endif
