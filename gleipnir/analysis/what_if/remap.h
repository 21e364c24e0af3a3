/* The stage that moves addresses as a change to the program's data would. It needs offsets, and
 * owners with their fields. */
#ifndef GLEIPNIR_ANALYSIS_WHAT_IF_REMAP_H
#define GLEIPNIR_ANALYSIS_WHAT_IF_REMAP_H

#include "analysis/stage.h"
#include "analysis/what_if/change.h"

typedef struct Remap Remap;

/* It borrows the changes. The next stage gets no offsets. */
Remap *remap_new(const GPtrArray *changes, uint32_t line_bytes, Stage *next);
void remap_free(Remap *remap);
Stage *remap_stage(Remap *remap);

/* After the stage has finished. Fails if a change could not be made, or applied to nothing. */
bool remap_check(const Remap *remap, GError **error);

#endif
