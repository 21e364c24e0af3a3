/* Replays threads side by side on several cores, where Valgrind ran them one at a time. */
#ifndef GLEIPNIR_ANALYSIS_SCHEDULE_H
#define GLEIPNIR_ANALYSIS_SCHEDULE_H

#include <glib.h>
#include <stdbool.h>

#include "analysis/stage.h"

typedef struct {
    unsigned cores;   /* 0 for one per live thread, up to MAX_CORES */
    uint64_t quantum; /* instructions for which a thread keeps its core while others wait */
    bool keeps_recorded_order;
    /* If not 0, the next stage needs no fetch that would change nothing in a core's own cache of so
     * many sets and such lines. */
    uint32_t code_sets;
    uint32_t code_line;
} ScheduleOptions;

typedef struct Schedule Schedule;

/* The next stage gets each reference that it needs once, with its core, and the marks. It may run
 * on a thread of its own. */
Schedule *schedule_new(const ScheduleOptions *options, Stage *next);
void schedule_free(Schedule *schedule);
Stage *schedule_stage(Schedule *schedule);

/* For StreamOptions: true while the next stage has that thread. */
const _Atomic bool *schedule_is_light(const Schedule *schedule);

/* After the stage has finished. Fails if the threads could not be held until their turn. */
bool schedule_check(const Schedule *schedule, GError **error);
/* The accesses that it left out, by owner. */
void schedule_add_repeats(const Schedule *schedule, uint64_t *repeats, uint32_t owner_count);
unsigned schedule_threads(const Schedule *schedule);
unsigned schedule_cores(const Schedule *schedule);

#endif
