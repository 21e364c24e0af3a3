/* What `gleipnir sim` was asked for, and the printing of its answer. */
#ifndef GLEIPNIR_CLI_SIM_RESULTS_H
#define GLEIPNIR_CLI_SIM_RESULTS_H

#include "analysis/schedule.h"
#include "cli/sim/tables.h"
#include "cli/traces.h"

enum {
    OVERVIEW_SHARING_ROWS = 4
};
#define OVERVIEW_SHARING_TRAITS ((Traits){{BY_FIELD, BY_LINE}, 2})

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
    bool has_several_traces;
    unsigned printed;
    json_t *parts; /* unless it is NULL, results go here, to be merged */
} Sim;

/* For one trace and one configuration. Returns false if that is nothing, not even headings. */
bool print_result(const Sim *sim, const View *view, const Trace *trace, const Schedule *schedule);

/* Parts of that. The first takes over the rows. */
void print_section(json_t *rows);
void print_csv(const Sim *sim, const HierarchyConfig *config, const Trace *trace, json_t *rows);
json_t *chosen_table(const Sim *sim, const View *view);

/* The caller frees it. */
char *spell_configuration(const HierarchyConfig *config);

#endif
