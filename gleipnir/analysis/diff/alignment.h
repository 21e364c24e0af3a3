/* Says which moment of one run belongs to which of another, and where the two part. */
#ifndef GLEIPNIR_ANALYSIS_DIFF_ALIGNMENT_H
#define GLEIPNIR_ANALYSIS_DIFF_ALIGNMENT_H

#include "analysis/diff/course.h"

/* A time in each run. */
typedef struct {
    uint64_t times[2];
} Moment;

typedef struct {
    GArray *path;  /* of Moment, from both starts to both ends; neither time ever falls */
    uint64_t step; /* how exact it is between anchors */
    unsigned mark_anchors;
    unsigned call_anchors;
} Alignment;

Alignment alignment_new(Course *const courses[2]);
void alignment_deinit(Alignment *alignment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Alignment, alignment_deinit)

/* A stretch that takes longer, or misses more, in one run than in the other. */
typedef struct {
    Moment from, to;
    uint64_t misses[2];
    const char *function; /* the busiest, in the run that takes longer; may be NULL */
    const char *mark;     /* the last before it; may be NULL */
    double weight;
} Parting;

/* The weightiest few, in order of time. */
GArray *partings_new(Course *const courses[2], const Alignment *alignment, bool heeds_misses);

#endif
