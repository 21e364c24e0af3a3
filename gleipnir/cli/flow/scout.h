/* Where a branch went shows in its thread's next instruction. After a switch or a signal that may
 * be far ahead, so a second reader goes to look. */
#ifndef GLEIPNIR_CLI_FLOW_SCOUT_H
#define GLEIPNIR_CLI_FLOW_SCOUT_H

#include "cli/traces.h"

#define FLOW_READER_FLAGS                                                                          \
    (GLEIPNIR_WITH_INSTRUCTIONS | GLEIPNIR_WITH_ALL_EVENTS | READER_WITHOUT_BLOCK_EVENTS)

typedef enum {
    TURN_NONE,
    TURN_SWITCH, /* the number is the processor */
    TURN_SIGNAL,
    TURN_SIGNAL_RETURN,
    TURN_EXIT,
} TurnKind;

/* An event that takes a thread's flow elsewhere. */
typedef struct {
    TurnKind kind;
    uint32_t thread;
    uint32_t number;
} Turn;

Turn turn_of(const gleipnir_batch *batch);

typedef struct Scout Scout;

/* It opens the trace again when it is first asked, and starts after `from` instructions. */
Scout *scout_new(const Trace *trace, uint64_t from);
void scout_free(Scout *scout);

/* The address at which a thread goes on that was interrupted after the trace's first so many
 * instructions, or 0 if the trace does not show it. Ask in the trace's order. */
uint64_t scout_find(Scout *scout, uint64_t instructions);

#endif
