/* Spares Valgrind work that a trace does not need. A short process is nearly all start-up and
 * translation. */
#ifndef GLEIPNIR_TOOL_ECONOMIES_H
#define GLEIPNIR_TOOL_ECONOMIES_H

#include "tool/core.h"

/* In haste, blocks are neither joined nor unrolled, which suits code that runs about once. */
void economies_begin_haste(void);
void economies_end_haste(void);

/* Whether the process has run so long that careful translations would pay. */
Bool economies_haste_has_lasted(ULong blocks_done);

#endif
