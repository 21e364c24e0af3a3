#include "analysis/turns.h"

void turns_cut(Turns *turns, Reference *references, const Cutting *cutting)
{
    memset(turns->ends, 0, (turns->open_turn + 1) * sizeof *turns->ends);
    unsigned least_timed = cutting->has_fetches ? REFERENCE_FETCH : REFERENCE_READ;
    uint32_t tick_limit = MIN(cutting->most_turns, MAX_CUT_TURNS) * TURN_TICKS;
    bool drops_repeats = cutting->repeats;
    const CodeRepeats repeats = drops_repeats ? *cutting->repeats : (CodeRepeats){0};
    LatestCode *latest = cutting->latest;
    Whole stamp = core_stamp(cutting->core);
    uint32_t ticks = turns->ticks;
    size_t turn = 0, kept = turns->uncut;
    const Reference *next = references + turns->uncut, *end = references + turns->count;
    for (; next < end; next++) {
        if (next->kind >= least_timed) {
            if (G_UNLIKELY(ticks >= tick_limit)) {
                turn = tick_limit / TURN_TICKS;
                break;
            }
            turn = ticks / TURN_TICKS;
            ticks += next->count;
            if (drops_repeats && code_repeats_take(&repeats, latest, next))
                continue;
        }
        copy_stamped(&references[kept++], next, stamp);
        turns->ends[turn] = kept;
    }
    turns->played = turns->uncut;
    turns->uncut = next - references;
    turns->turn = 0;
    turns->open_turn = turn;
    turns->ticks = ticks - turn * TURN_TICKS;
}
