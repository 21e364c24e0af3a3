/* Short names for pointers, as the source could write them. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_POINTER_NAMES_H
#define GLEIPNIR_DEBUGINFO_POINTERS_POINTER_NAMES_H

#include "debuginfo/pointers/members.h"

/* False for names that only a library or a compiler may use, such as __p and _M_start. */
bool pointer_name_is_users(const char *name);

/* Leaves out the library's members, so a vector's buffer has the vector's name. May be NULL;
 * lasts as long as the reader. */
const char *pointer_name_of_leaf(const Match *match, const Leaf *leaf);

#endif
