/* An analysis is a stage: it takes a trace as runs of references, and may feed further stages.
 *
 * take() and note() may run on another thread than the reader, so they must not touch the owners or
 * the tables. meet() and finish() may, since they run while neither of those two does.
 */
#ifndef GLEIPNIR_ANALYSIS_STAGE_H
#define GLEIPNIR_ANALYSIS_STAGE_H

#include <stdbool.h>
#include <stddef.h>

#include "cache/reference.h"

enum {
    MAX_RUN = 8192
};

/* It lasts until take() returns. */
typedef struct {
    const Reference *references;
    const uint64_t *offsets; /* of each in its variable; NULL unless the stream was asked */
    const MissMask *misses;  /* NULL before a simulation */
    size_t count;            /* from 1 to MAX_RUN */
    uint32_t thread;         /* 0 once a schedule has mixed them */
    uint32_t owner_count;    /* all owners and cores so far are below these */
    uint32_t core_count;
    bool is_awaited; /* a hint: the thread that makes the runs is ahead */
} Run;

typedef enum {
    MILESTONE_CREATE, /* of the thread `other`; `thread` is 0 for the first */
    MILESTONE_EXIT,
    MILESTONE_JOIN,  /* what follows comes after the exit of the thread `other` */
    MILESTONE_WAKE,  /* of the waiters on the futex at the address `other` */
    MILESTONE_WOKEN, /* a wait there has ended by a wake-up */
    MILESTONE_MARK,
} MilestoneKind;

/* A text trace has creations and marks only, unless it was dumped with all events. */
typedef struct {
    MilestoneKind kind;
    uint32_t thread;
    uint64_t other;
    const char *text; /* a mark's; it lasts as long as the owners */
} Milestone;

typedef struct Owners Owners;
typedef struct Stage Stage;

/* All but take() may be NULL. */
struct Stage {
    /* There are new owners. It comes before any run that uses them. */
    void (*meet)(Stage *stage, const Owners *owners);
    void (*take)(Stage *stage, const Run *run);
    void (*note)(Stage *stage, const Milestone *milestone);
    void (*finish)(Stage *stage);
};

static inline void stage_meet(Stage *stage, const Owners *owners)
{
    if (stage && stage->meet)
        stage->meet(stage, owners);
}

static inline void stage_note(Stage *stage, const Milestone *milestone)
{
    if (stage && stage->note)
        stage->note(stage, milestone);
}

static inline void stage_finish(Stage *stage)
{
    if (stage && stage->finish)
        stage->finish(stage);
}

#endif
