/* Reads the bounds of a Fortran array from its descriptor.
 *
 * The program fills in the descriptor some time after the allocator returns. So the message is sent
 * empty and completed in the ring, at the last moment before the recorder could see it or the
 * allocator runs again. If the recorder needs the ring too early, another empty message follows.
 */
#ifndef GLEIPNIR_TOOL_DESCRIPTORS_H
#define GLEIPNIR_TOOL_DESCRIPTORS_H

#include "tool/core.h"

/* The block has just been reported. */
void descriptor_expect(Addr block, SizeT size, UInt chain);

/* Appends what follows an instruction that stores such a block's address in its descriptor. */
void descriptor_add_store_hook(IRSB *out, IRExpr *address);

/* Completes the message if it can. Returns whether it is worth trying again. */
Bool descriptor_settle(void);
void descriptor_try_again(void);

#endif
