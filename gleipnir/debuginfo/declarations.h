/* Spells the type of a member as its source did, with typedefs and qualifiers. */
#ifndef GLEIPNIR_DEBUGINFO_DECLARATIONS_H
#define GLEIPNIR_DEBUGINFO_DECLARATIONS_H

#include "debuginfo/die.h"

/* Such as "struct node *@[2]", where @ stands for the name. NULL if the type has no spelling of its
 * own, as an anonymous struct has none. The caller frees it. */
char *declaration_of(const Die *member);

#endif
