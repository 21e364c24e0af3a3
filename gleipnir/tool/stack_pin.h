/* Moves the first thread's stack to a fixed place. The arguments and the environment lie at its
 * top, so their size would otherwise move every frame. */
#ifndef GLEIPNIR_TOOL_STACK_PIN_H
#define GLEIPNIR_TOOL_STACK_PIN_H

#include "tool/core.h"

/* Before the first instruction. Ends the run if the stack is too small for --stack-offset. */
void stack_pin(ThreadId tid);

#endif
