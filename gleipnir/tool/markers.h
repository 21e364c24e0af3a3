/* Acts on the markers of gleipnir.h. */
#ifndef GLEIPNIR_TOOL_MARKERS_H
#define GLEIPNIR_TOOL_MARKERS_H

#include "tool/core.h"

/* The tool's own marker at the program's entry point. Those of gleipnir.h fit in a byte, and have
 * WATCH_FORTRAN_MARKER added if their arguments are Fortran's. */
enum {
    MARKER_ENTRY_POINT = 0xff
};

/* Appends the marker at pc to a block whose next address is a constant. */
void marker_end_block(IRSB *out, UInt code, Addr pc);

#endif
