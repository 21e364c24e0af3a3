/* Several cores' tables do not fit in this machine's nearest caches, and their private levels
 * cannot let requests wait. So a pass over the coming references asks for what their misses will
 * need. It changes no count. */
#ifndef GLEIPNIR_CACHE_LOOKAHEAD_H
#define GLEIPNIR_CACHE_LOOKAHEAD_H

#include "cache/entrance.h"

/* As entrance_run(). */
void lookahead_run(Entrance *entrance, const Reference *references, size_t count, MissMask *misses);

#endif
