/* Counts instructions, and stops the program exactly where a window, --flush-at or --abort-at has a
 * border. It costs nothing without those options.
 *
 * A block runs whole if the next border lies past its end. Otherwise it jumps to a second
 * translation of its first instruction alone, which Valgrind keeps apart as an unredirected one.
 */
#ifndef GLEIPNIR_TOOL_COUNTDOWN_H
#define GLEIPNIR_TOOL_COUNTDOWN_H

#include "tool/core.h"

void countdown_init(void);

/* Whether the translation under way is to hold one instruction. */
Bool countdown_single_steps(void);

/* Returns the anchored block with the counting added. */
IRSB *countdown_instrument(IRSB *in, Addr pc);

/* The running block has faulted at pc. */
void countdown_note_fault(Addr pc);

Bool countdown_window_is_open(void);

/* Only traced instructions count towards --flush-at and --abort-at; a forked child's from 0. */
void countdown_set_tracing(Bool is_on);
void countdown_restart_trace(void);

ULong countdown_executed(void);

#endif
