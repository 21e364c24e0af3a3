/* Runs the lower levels of a hierarchy on a thread of their own, while that pays. */
#ifndef GLEIPNIR_ANALYSIS_LOWER_LEVELS_H
#define GLEIPNIR_ANALYSIS_LOWER_LEVELS_H

#include "cache/hierarchy.h"

typedef struct LowerLevels LowerLevels;

/* As hierarchy_divert(). Free it before the hierarchy. */
LowerLevels *lower_levels_new(Hierarchy *hierarchy);
void lower_levels_free(LowerLevels *lower);

/* Unless others wait for the caller, they need the processors more. */
void lower_levels_hurry(LowerLevels *lower, bool is_awaited);

#endif
