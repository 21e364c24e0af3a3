/* Opens libdwarf on one unit, and hides the differences between libdwarf's releases.
 *
 * libdwarf gets sections that are already decompressed, and never sees range or location lists:
 * it indexes those whole for each session, and release 20210528 misreads the split ones.
 */
#ifndef GLEIPNIR_DEBUGINFO_LIBDWARF_SESSION_H
#define GLEIPNIR_DEBUGINFO_LIBDWARF_SESSION_H

#include <libdwarf.h>

#include "debuginfo/units.h"

/* Opens it if need be. NULL, after a notice, if the unit cannot be read. */
Dwarf_Debug session_of(Unit *unit);

/* No entry of the unit may still be held. */
void session_close(Unit *unit);

/* Where a libdwarf call on an open unit puts its error. */
Dwarf_Error *session_error(const Unit *unit);

/* Whether that call succeeded. Turns an error into a notice. */
bool session_check(const Unit *unit, int status);

/* What entries with this abbreviation code may have. The session must be open. */
AttributeSet session_attributes(const Unit *unit, uint64_t code);

#endif
