/* Carries facts forward through a function until they hold on every path. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_FLOW_H
#define GLEIPNIR_DEBUGINFO_POINTERS_FLOW_H

#include "debuginfo/pointers/machine.h"

/* Sees the machine just before the operation runs. */
typedef void Observer(void *context, const Machine *machine, unsigned index);

/* Shows each operation to observe once, in no particular order; or none, if the facts do not
 * settle within the limit. followed_call is as in Machine. */
void flow_run(const Routine *routine, unsigned followed_call, Observer *observe, void *context);

#endif
