/* Optimised code often describes one stack word as several variables at once, such as a variable
 * and the parameter of the inlined function that it was passed to. Each name is true, but the
 * overlap would leave the word unnamed, so one is chosen. */
#ifndef GLEIPNIR_DEBUGINFO_ALIASES_H
#define GLEIPNIR_DEBUGINFO_ALIASES_H

#include "debuginfo/extents.h"

/* Marks a place until aliases_resolve(), which makes it transient if it overlaps another. */
#define PLACE_MAY_BE_ALIAS (1U << 31)

/* places is in the order of the DWARF entries, so callers' variables precede their callees'. Joins
 * places that continue each other, and drops transient ones that another one covers. */
void aliases_resolve(GArray *places);

#endif
