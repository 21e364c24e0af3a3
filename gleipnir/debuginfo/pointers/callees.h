/* What is known about the function that a call reaches. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_CALLEES_H
#define GLEIPNIR_DEBUGINFO_POINTERS_CALLEES_H

#include "debuginfo/pointers/routine.h"

typedef struct {
    Layout *result; /* NULL if unknown */
    /* Registers, a bit each, that the caller uses afterwards only if the callee leaves them alone.
     * gcc knows which ones a function of the same unit does. */
    uint16_t spared;
    bool never_returns;
    bool returns_first_argument;
} Callee;

Callee callee_of(const Routine *routine, const Operation *call);

/* The type of the parameter that is passed in reg, or NULL if that is unsure. */
Layout *callee_parameter(const Routine *routine, const Operation *call, unsigned reg);

#endif
