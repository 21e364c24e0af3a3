#include "analysis/sampling/segments.h"

_Static_assert((int)STEP_INSTRUCTION == (int)REFERENCE_FETCH && (int)STEP_STORE == REFERENCE_WRITE,
               "steps and references have the same kinds");

static void describe(Segments *segments, ExitId id)
{
    const Tables *tables = segments->tables;
    const Exit *exit = &tables->exits.rows[id];
    Segment *segment = &segments->rows[id];
    uint32_t first = tables->blocks.rows[exit->block].first_step;
    uint32_t end = first + exit->step_count;
    for (uint32_t i = first + (segment_follows(segments, id) ? exit[-1].step_count : 0); i < end;
         i++) {
        const Step *step = &tables->steps.rows[i];
        segments->of_step[i] = id;
        segment->roaming += step_is_access(step) && step->word != NO_WORD &&
                            !(step->flags & (STEP_NEAR_SP | STEP_CALL | STEP_RETURN));
        if (step_is_access(step) || count_instructions(step, 1)) {
            segment->accesses[step->kind]++;
            segment->function = tables->instructions.rows[step->instruction].function;
        }
    }
}

/* Whoever takes an exit has run the segments before it too. */
static void add_runs(Segments *segments, const Interval *intervals, uint32_t count, double sign)
{
    g_autofree double *taken = g_new0(double, segments->count);
    for (uint32_t i = 0; i < count; i++)
        for (ExitCount at = exit_counts(intervals[i].counts); exit_counts_next(&at);)
            taken[at.exit] += (double)at.count;
    for (ExitId id = segments->count - 1; id; id--) {
        segments->rows[id].runs += sign * taken[id];
        if (segment_follows(segments, id))
            taken[id - 1] += taken[id];
    }
}

Segments *segments_new(const Intervals *intervals)
{
    const Tables *tables = intervals->tables;
    Segments *segments = g_new(Segments, 1);
    *segments = (Segments){tables, g_new0(Segment, tables->exits.count), tables->exits.count,
                           g_new0(uint32_t, tables->steps.count)};
    for (ExitId id = 1; id < segments->count; id++)
        describe(segments, id);
    add_runs(segments, intervals->rows, intervals->count, 1);
    return segments;
}

void segments_free(Segments *segments)
{
    g_free(segments->rows);
    g_free(segments->of_step);
    g_free(segments);
}

void segments_leave_out(Segments *segments, const Interval *interval)
{
    add_runs(segments, interval, 1, -1);
}

double segment_runs_per_access(const Segments *segments, const Owner *owner)
{
    /* Fetches are the better witness, since a masked access may not happen. */
    const Segment *segment = &segments->rows[segment_of(segments, owner)];
    unsigned fetches = segment->accesses[REFERENCE_FETCH];
    if (fetches)
        return owner->kind == REFERENCE_FETCH ? 1.0 / fetches : 0;
    unsigned accesses = segment->accesses[REFERENCE_READ] + segment->accesses[REFERENCE_WRITE] +
                        segment->accesses[REFERENCE_MODIFY];
    return 1.0 / MAX(accesses, 1);
}
