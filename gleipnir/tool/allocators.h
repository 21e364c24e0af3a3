/* Watches the program's own allocator, and its calls of mmap. Nothing is replaced: arguments are
 * read at a function's entry and the result at its return, whether or not tracing is on. */
#ifndef GLEIPNIR_TOOL_ALLOCATORS_H
#define GLEIPNIR_TOOL_ALLOCATORS_H

#include "tool/watches.h"

void allocators_init(void);
void allocators_begin_thread(ThreadId tid);

/* Appends what goes before a watched function's first instruction, or after any return. */
void allocator_add_entry_hook(IRSB *out, WatchKind kind);
void allocator_add_return_hook(IRSB *out);

void allocator_note_syscall(ThreadId tid, UInt number, const UWord *arguments, SysRes result);

#endif
