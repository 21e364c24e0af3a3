/* Tells the recorder where each thread has the thread-local variables of each shared library, as
 * glibc's loader has placed them. */
#ifndef GLEIPNIR_TOOL_THREAD_LOCALS_H
#define GLEIPNIR_TOOL_THREAD_LOCALS_H

#include "tool/core.h"

/* A library may have been loaded or relocated. */
void thread_locals_note_loader(void);
void thread_locals_note_unmap(Addr start, SizeT size);

/* Before the thread runs. */
void thread_locals_update(ThreadId tid, Addr thread_pointer);
void thread_locals_end_thread(ThreadId tid);

/* If `in` is the code that follows the allocation of a block, makes `out` report the block. */
void thread_locals_watch(IRSB *out, const IRSB *in, Addr pc);

#endif
