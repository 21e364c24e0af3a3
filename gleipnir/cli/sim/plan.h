/* What `gleipnir sim` was asked for. */
#ifndef GLEIPNIR_CLI_SIM_PLAN_H
#define GLEIPNIR_CLI_SIM_PLAN_H

#include "analysis/schedule.h"
#include "cli/sim/tables.h"

extern const GOptionEntry sim_options[];

typedef enum {
    SHOW_MISSES,
    SHOW_EVICTIONS,
    SHOW_CONFLICTS,
    SHOW_SHARING,
    SHOW_SETS,
    SHOW_CYCLES,
} Show;

/* As --show takes them; ends in NULL. */
extern const char *const show_names[];

typedef struct {
    TableFormat format;
    Show show;
    bool is_overview;
    View view; /* what does not depend on the simulation */
    unsigned watches;
    StreamOptions stream;
    ScheduleOptions schedule;
    GArray *configurations;
    unsigned first_configuration, end_configuration; /* those to simulate here */
    GPtrArray *changes;                              /* NULL without --what-if */
    bool estimates_cycles;
    CpiParameters processor;
    const char *callgrind_path; /* may be NULL */
    bool has_several_traces;
    bool merges; /* them by name */
    unsigned printed;
    json_t *parts; /* unless it is NULL, results go here, to be merged */
} Sim;

/* From the parsed options. A bad value is bad usage. */
Sim sim_plan(const Arguments *arguments);

/* For a command that has only the options for caches, schedules and cycles. */
Sim sim_plan_by_variable(const Arguments *arguments, uint64_t limit);

void sim_clear(Sim *sim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sim, sim_clear)

/* The one that ranks the rows. */
unsigned ranking_cache(const HierarchyConfig *config);

#endif
