/* Variable-length arrays, whose address and length have to be captured as the function runs. */
#ifndef GLEIPNIR_DEBUGINFO_VLA_H
#define GLEIPNIR_DEBUGINFO_VLA_H

#include "debuginfo/frame.h"

/* scope holds ListEntry rows. Adds nothing unless both address and length can be followed. */
void vla_add_places(Frame *frame, const Die *die, uint32_t variable, const GArray *scope);

#endif
