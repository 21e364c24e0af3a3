/* The reuse distances of data accesses, in the order given and over all cores, and the working set
 * over time. Fetches are ignored. docs/reuse.md defines the terms. */
#ifndef GLEIPNIR_ANALYSIS_REUSE_H
#define GLEIPNIR_ANALYSIS_REUSE_H

#include "analysis/groups.h"
#include "analysis/reuse_curve.h"

typedef struct {
    uint32_t line;
    Trait trait;        /* the owners need its details, and may have more */
    unsigned precision; /* of the curves */
    /* Windows have this many accesses, doubled until there are no more than `most_windows`. */
    uint64_t window;
    uint32_t most_windows;
} ReuseOptions;

#define USUAL_REUSE_LINE 64
#define USUAL_REUSE_OPTIONS ((ReuseOptions){USUAL_REUSE_LINE, BY_VARIABLE, USUAL_PRECISION, 1, 256})

typedef struct {
    uint64_t end;       /* the accesses up to its end */
    uint32_t lines;     /* touched in it */
    uint32_t footprint; /* lines touched up to its end */
} ReuseWindow;

typedef struct Reuse Reuse;

/* The next stage may be NULL. It gets all that this one gets. */
Reuse *reuse_new(const ReuseOptions *options, Stage *next);
void reuse_free(Reuse *reuse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reuse, reuse_free)
Stage *reuse_stage(Reuse *reuse);

/* The rest is for after the stage has finished. This fails if the footprint was past the limit. */
bool reuse_check(const Reuse *reuse, GError **error);

/* Only those that have data accesses. */
uint32_t reuse_group_count(const Reuse *reuse);
const Group *reuse_group(const Reuse *reuse, uint32_t group);

/* The caller frees these two. */
ReuseCurve *reuse_group_curve(const Reuse *reuse, uint32_t group);
ReuseCurve *reuse_total_curve(const Reuse *reuse);

/* In lines. */
uint32_t reuse_footprint(const Reuse *reuse);

/* Of ReuseWindow, in order. The last may be shorter. */
const GArray *reuse_windows(const Reuse *reuse);

#endif
