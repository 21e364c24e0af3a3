/* Range lists and location lists, in the encodings of DWARF 4 and 5, split or not. */
#ifndef GLEIPNIR_DEBUGINFO_LISTS_H
#define GLEIPNIR_DEBUGINFO_LISTS_H

#include "debuginfo/die.h"

typedef struct {
    Extent extent;    /* of code; never empty */
    Bytes expression; /* locations only */
} ListEntry;

/* The ListEntry rows of an entry's code, in the order given, so a function's entry comes first.
 * They include code that the linker discarded. */
GArray *lists_read_ranges(const Die *die);

/* The ListEntry rows of a location attribute. A single location gives one row that holds
 * EXTENT_ALL. */
GArray *lists_read_locations(Value location);

#endif
