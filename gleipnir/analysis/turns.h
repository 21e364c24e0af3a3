/* Cuts a thread's references into turns, ahead of the core that plays them.
 *
 * A tick is an instruction, or an access if there are no fetches. An instruction's accesses stay
 * with its fetch, so a turn is open until the next fetch is known. A long fetch takes ticks from
 * the turns after its own, which may leave them empty. */
#ifndef GLEIPNIR_ANALYSIS_TURNS_H
#define GLEIPNIR_ANALYSIS_TURNS_H

#include "analysis/code_repeats.h"

enum {
    TURN_TICKS = 8,
    MAX_CUT_TURNS = 1024,
    TURNS_AT_ONCE = sizeof(uint64_t) / sizeof(uint16_t)
};

/* All zero has one turn, open and empty. */
typedef struct {
    uint32_t turn;      /* the next to be played */
    uint32_t open_turn; /* the last */
    uint32_t ticks;     /* since that began */
    /* These are indexes of references. */
    uint32_t uncut;
    uint32_t end;
    uint16_t starts[1 + MAX_CUT_TURNS + TURNS_AT_ONCE]; /* of each turn, then the end of the last */
} Turns;

typedef struct {
    unsigned core;
    uint64_t most_turns; /* from 1; the thread is sure to keep its core for so many */
    bool has_fetches;
    const CodeRepeats *repeats;
    LatestCode *latest; /* the core's; NULL keeps the repeats */
} Cutting;

/* Once all that was cut has been played, cuts more of the references. It gives them their core, and
 * closes the gaps of those that it drops. The open turn goes on as turn 0. */
void turns_cut(Turns *turns, Reference *references, const Cutting *cutting);

#endif
