/* System V memory, which unlike a mapped file needs no descriptor and is not bound by the limit on
 * file sizes. It is mapped over pages of the tool's own, and ends with its last user. */
#ifndef GLEIPNIR_TOOL_SHARED_MEMORY_H
#define GLEIPNIR_TOOL_SHARED_MEMORY_H

#include "tool/core.h"

/* Returns its id. Ends the run on failure. */
Int shared_memory_create(void *pages, SizeT size);

/* Fails if the id is no longer that of memory that this process has created. */
Bool shared_memory_join(Int id, Int creator, void *pages, SizeT size);

#endif
