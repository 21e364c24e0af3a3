/* Follows the block that a call returns to where the caller puts it. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_ALLOCATIONS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_ALLOCATIONS_H

#include "debuginfo/reader.h"

AllocationUse allocations_find(Reader *reader, uint64_t pc);

#endif
