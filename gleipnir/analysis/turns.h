/* Cuts a thread's references into turns, ahead of the cores that play them.
 *
 * A tick is an instruction, or an access if there are no fetches. An instruction's accesses stay
 * with its fetch, so a turn is open until the next fetch is known. A long fetch takes ticks from
 * the turns after its own, which may leave them empty. */
#ifndef GLEIPNIR_ANALYSIS_TURNS_H
#define GLEIPNIR_ANALYSIS_TURNS_H

#include "analysis/code_repeats.h"

enum {
    TURN_TICKS = 8,
    MAX_CUT_TURNS = 1024
};

/* All zero has one turn, open and empty. Positions are indexes of the references. */
typedef struct {
    uint32_t played;    /* the position up to which the cores have got */
    uint32_t turn;      /* the one that they have got to */
    uint32_t open_turn; /* the last */
    uint32_t uncut;
    uint32_t count;
    uint32_t ticks; /* since the open turn began */
    /* The position after each turn, or 0 if it is empty. */
    uint16_t ends[MAX_CUT_TURNS + 1];
} Turns;

typedef struct {
    unsigned core;
    uint32_t most_turns; /* from 1; the thread is sure to keep its core for so many */
    bool has_fetches;
    CodeRepeats *repeats; /* NULL keeps them */
    LatestCode *latest;
} Cutting;

/* A reference in one register, since setting its bit-field in memory slows the replay by a quarter.
 */
typedef uint64_t Whole __attribute__((vector_size(sizeof(Reference))));

static inline Whole core_stamp(unsigned core)
{
    Reference first = {.core = 1};
    Whole unit;
    memcpy(&unit, &first, sizeof unit);
    return (Whole){0, unit[1] * core};
}

static inline void copy_stamped(Reference *to, const Reference *from, Whole stamp)
{
    Whole whole;
    memcpy(&whole, from, sizeof whole);
    whole |= stamp;
    memcpy(to, &whole, sizeof whole);
}

/* Once all that was cut has been played, cuts more of the references that are uncut. It gives them
 * their core, and closes the gaps of those that it drops. The open turn goes on as turn 0. */
void turns_cut(Turns *turns, Reference *references, const Cutting *cutting);

#endif
