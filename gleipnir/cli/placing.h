/* Reads a trace twice: to cut its memory into pieces, and to replay it under random placements. */
#ifndef GLEIPNIR_CLI_PLACING_H
#define GLEIPNIR_CLI_PLACING_H

#include "analysis/placement/placement.h"
#include "analysis/placement/replays.h"
#include "analysis/placement/spread.h"
#include "analysis/schedule.h"
#include "cli/traces.h"

extern const GOptionEntry placing_options[];

typedef struct {
    HierarchyConfig config;
    ScheduleOptions schedule;
    unsigned cache;
    unsigned count;   /* of random placements */
    unsigned details; /* of the replays' owners */
} PlacingPlan;

/* From the parsed placing_options, cache_options and schedule_options. */
PlacingPlan placing_plan(void);

/* One more reading of a trace. */
typedef struct {
    gleipnir_reader *reader;
    Stream *stream;
    Replays *replays;
} Replayed;

void replayed_deinit(Replayed *replayed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replayed, replayed_deinit)

typedef struct {
    const PlacingPlan *plan;
    Stream *first; /* of the first reading */
    Pieces *pieces;
    Placer placer;
    GPtrArray *placements; /* the recorded one, and then the random ones if the trace has offsets */
    Replayed replayed;
} Placing;

/* For traces_visit(). */
unsigned placing_flags(const PlacingPlan *plan, bool with_beside);

/* The first reading. The stage, if any, gets it too: scheduled, with every fetch. On failure, says
 * why and returns NULL. The result lasts while the trace is open. */
Placing *placing_new(Trace *trace, const PlacingPlan *plan, Stage *beside);
void placing_free(Placing *placing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placing, placing_free)

/* On failure, says why. */
bool placing_replay(const Placing *placing, const Trace *trace, const GPtrArray *placements,
                    Replayed *replayed);

#endif
