#include "analysis/turns.h"

#include "analysis/mixer.h"

/* Ends the turns from `turn` up to `next_turn`, and perhaps some more, which spares a branch. */
static inline void end_turns(Turns *turns, size_t turn, size_t next_turn, uint64_t end)
{
    uint64_t ends = end * 0x0001000100010001;
    do {
        memcpy(&turns->starts[turn + 1], &ends, sizeof ends);
        turn += TURNS_AT_ONCE;
    } while (G_UNLIKELY(turn < next_turn));
}

void turns_cut(Turns *turns, Reference *references, const Cutting *cutting)
{
    unsigned least_timed = cutting->has_fetches ? REFERENCE_FETCH : REFERENCE_READ;
    uint32_t tick_limit = MIN(cutting->most_turns, MAX_CUT_TURNS) * TURN_TICKS;
    const CodeRepeats repeats = *cutting->repeats;
    LatestCode *latest = cutting->latest;
    Whole stamp = core_stamp(cutting->core);
    uint32_t ticks = turns->ticks;
    size_t turn = 0, kept = turns->uncut;
    const Reference *next = references + turns->uncut, *end = references + turns->end;
    turns->starts[0] = kept;
    for (; next < end; next++) {
        if (next->kind >= least_timed) {
            size_t next_turn = MIN(ticks, tick_limit) / TURN_TICKS;
            end_turns(turns, turn, next_turn, kept);
            turn = next_turn;
            if (G_UNLIKELY(ticks >= tick_limit))
                break;
            ticks += next->count;
            if (latest && code_repeats_take(&repeats, latest, next))
                continue;
        }
        copy_stamped(&references[kept++], next, stamp);
    }
    turns->starts[turn + 1] = kept;
    turns->uncut = next - references;
    turns->turn = 0;
    turns->open_turn = turn;
    turns->ticks = ticks - turn * TURN_TICKS;
}
