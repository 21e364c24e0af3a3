/* What the processes of one run share, across forks and execs; see Family. A parent may ignore the
 * status of a child that has lost its trace, and the run must fail all the same. */
#ifndef GLEIPNIR_TOOL_FAMILY_H
#define GLEIPNIR_TOOL_FAMILY_H

#include "tool/core.h"

/* Joins the family with this key. Founds one if the key is 0, or all its members have gone. */
void family_join(Long key);

/* For the recorder. */
Int family_id(void);

/* For the tool that follows an exec. */
Long family_key(void);

/* Ends this process with status 1, and later the first one. */
__attribute__((noreturn)) void family_fail(void);

/* In the first process, does not return if another has failed. */
void family_check(void);

#endif
