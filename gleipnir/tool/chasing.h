/* Decides how far VEX extends a block.
 *
 * Left alone, VEX may run both arms of a conditional branch at once, and so instructions that the
 * processor skips. Here it follows the likelier arm instead and leaves the other as a side exit.
 * Longer blocks mean fewer records.
 */
#ifndef GLEIPNIR_TOOL_CHASING_H
#define GLEIPNIR_TOOL_CHASING_H

#include "tool/core.h"

/* Called for each basic block of a translation, before VEX looks at how it ends. */
void chasing_steer(IRSB *block, Bool must_be_exact);

/* In its place: the translation is to end with this basic block, and run it once. */
void chasing_forbid(void);

/* Called for the whole, optimised translation. */
void chasing_finish(IRSB *translation);

#endif
