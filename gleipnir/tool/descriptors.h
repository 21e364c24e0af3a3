/* Reads the bounds of a Fortran array from its descriptor.
 *
 * The program fills in the descriptor some time after the allocator returns. So the message is sent
 * empty and completed in the ring, at the last moment before the recorder could see it or the
 * allocator runs again.
 */
#ifndef GLEIPNIR_TOOL_DESCRIPTORS_H
#define GLEIPNIR_TOOL_DESCRIPTORS_H

#include "tool/core.h"

/* Sends the message for a new block. */
void descriptor_expect(Addr block);

/* Appends what follows an instruction that stores such a block's address in its descriptor. */
void descriptor_add_store_hook(IRSB *out, IRExpr *address);

void descriptor_settle(void);

#endif
