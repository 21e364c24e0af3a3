/* Reports threads, switches between them, signal handlers and faults. */
#ifndef GLEIPNIR_TOOL_THREADS_H
#define GLEIPNIR_TOOL_THREADS_H

#include "tool/core.h"

void threads_register(void);
void threads_init(void);

/* Tracing has started: reports the frames of every thread that has run since it stopped. */
void threads_announce_frames(void);
void threads_note_tracing_off(void);

/* If a block is running, it has faulted: reports how far it came. */
void threads_cut_running_block(ThreadId tid);

/* 0 if no thread has this id. */
UInt thread_number(ThreadId tid);
ThreadId threads_highest_id(void);

/* In a forked child, the thread that forked is thread 1 and the others are gone. */
void threads_keep_only(ThreadId tid);

#endif
