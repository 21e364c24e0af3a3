/* A segment is the steps of a block between one exit and the next, and goes by the later exit's
 * number. The trace says exactly how often each ran, so samples need only tell what a run costs. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_SEGMENTS_H
#define GLEIPNIR_ANALYSIS_SAMPLING_SEGMENTS_H

#include "analysis/owners.h"
#include "reader/intervals.h"

enum {
    KIND_COUNT = REFERENCE_FETCH + 1
};

typedef struct {
    double runs;                   /* in the intervals that were not left out */
    uint16_t accesses[KIND_COUNT]; /* of one run */
    uint16_t roaming; /* those to data that are neither in the frame nor at a fixed address */
    uint32_t function;
} Segment;

typedef struct {
    const Tables *tables;
    Segment *rows;
    uint32_t count;
    uint32_t *of_step;
} Segments;

Segments *segments_new(const Intervals *intervals);
void segments_free(Segments *segments);
void segments_leave_out(Segments *segments, const Interval *interval);

static inline uint32_t segment_of(const Segments *segments, const Owner *owner)
{
    return segments->of_step[owner->step];
}

/* Whether the exit is not the first of its block. */
static inline bool segment_follows(const Segments *segments, ExitId exit)
{
    return segments->tables->exits.rows[exit].block == segments->tables->exits.rows[exit - 1].block;
}

/* How many runs of its segment one access by the owner proves. Over a run, these add up to 1. */
double segment_runs_per_access(const Segments *segments, const Owner *owner);

#endif
