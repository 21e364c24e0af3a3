/* The functions whose calls the tool must see. The recorder finds them in each object it loads. */
#ifndef GLEIPNIR_TOOL_WATCHES_H
#define GLEIPNIR_TOOL_WATCHES_H

#include "recorder/protocol.h"
#include "tool/core.h"

void watches_init(void);
void watches_add(Addr address, UInt kind);
void watches_forget(Addr start, SizeT size);

/* A WatchKind, or WATCH_FORTRAN_MARKER plus the marker's code. */
UInt watch_at(Addr entry);

#endif
