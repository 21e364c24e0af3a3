/* Contains a fault while DWARF is read, so that a bug that damaged input brings out in libdwarf
 * does not end the run. */
#ifndef GLEIPNIR_DEBUGINFO_GUARD_H
#define GLEIPNIR_DEBUGINFO_GUARD_H

#include <stdbool.h>

/* False if work ended in a memory or arithmetic fault; whatever it was changing must then be
 * abandoned. The first call installs signal handlers, which pass on any fault outside work. */
bool guard_run(void (*work)(void *context), void *context);

#endif
