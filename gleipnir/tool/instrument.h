/* Turns an optimised block's anchors into code that writes its record. */
#ifndef GLEIPNIR_TOOL_INSTRUMENT_H
#define GLEIPNIR_TOOL_INSTRUMENT_H

#include "tool/core.h"

void instrument_init(void);

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

#endif
