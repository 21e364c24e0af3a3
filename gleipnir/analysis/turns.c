#include "analysis/turns.h"

#include "analysis/mixer.h"

void turns_cut(Turns *turns, Reference *references, const Cutting *cutting)
{
    uint16_t *ends = turns->starts + 1;
    memset(ends, 0, (turns->open_turn + 1) * sizeof *ends);
    unsigned least_timed = cutting->has_fetches ? REFERENCE_FETCH : REFERENCE_READ;
    uint32_t tick_limit = MIN(cutting->most_turns, MAX_CUT_TURNS) * TURN_TICKS;
    const CodeRepeats repeats = *cutting->repeats;
    LatestCode *latest = cutting->latest;
    Whole stamp = core_stamp(cutting->core);
    uint32_t ticks = turns->ticks;
    size_t turn = 0, kept = turns->uncut;
    const Reference *next = references + turns->uncut, *end = references + turns->end;
    for (; next < end; next++) {
        if (next->kind >= least_timed) {
            if (G_UNLIKELY(ticks >= tick_limit)) {
                turn = tick_limit / TURN_TICKS;
                break;
            }
            turn = ticks / TURN_TICKS;
            ticks += next->count;
            if (latest && code_repeats_take(&repeats, latest, next))
                continue;
        }
        copy_stamped(&references[kept++], next, stamp);
        ends[turn] = kept;
    }

    uint16_t reached = turns->starts[0] = turns->uncut;
    for (size_t i = 0; i <= turn; i++) /* an empty turn has no end so far */
        ends[i] = reached = MAX(ends[i], reached);
    turns->uncut = next - references;
    turns->turn = 0;
    turns->open_turn = turn;
    turns->ticks = ticks - turn * TURN_TICKS;
}
