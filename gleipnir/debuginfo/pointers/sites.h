/* Tells the user's own code from allocation wrappers and the standard library. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_SITES_H
#define GLEIPNIR_DEBUGINFO_POINTERS_SITES_H

#include "debuginfo/pointers/layouts.h"

typedef struct {
    SourceLine user; /* see AllocationUse */
    SourceLine innermost;
    Layout *allocated; /* T, if the code is that of a standard allocator of T; else NULL */
} Site;

Site sites_find(Reader *reader, DieRef function, uint64_t pc);

bool sites_is_library(Reader *reader, const Die *function);

/* A block or an inlined function. */
bool sites_is_scope(const Die *die);

#endif
