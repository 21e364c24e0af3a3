/* Prints the answer of `gleipnir sim` for one trace. */
#ifndef GLEIPNIR_CLI_SIM_RESULTS_H
#define GLEIPNIR_CLI_SIM_RESULTS_H

#include "cli/sim/plan.h"
#include "cli/traces.h"

enum {
    OVERVIEW_SHARING_ROWS = 4
};
#define OVERVIEW_SHARING_TRAITS ((Traits){{BY_FIELD, BY_LINE}, 2})

/* For one trace and one configuration. Returns false if that is nothing, not even headings. */
bool print_result(const Sim *sim, const View *view, const Trace *trace, const Schedule *schedule);

/* Parts of that. The first takes over the rows. */
void print_section(json_t *rows);
void print_no_rows(const Sim *sim, const CacheConfig *cache);
void print_csv(const Sim *sim, const HierarchyConfig *config, const Trace *trace, json_t *rows);
json_t *chosen_table(const Sim *sim, const View *view);

/* The caller frees it. */
char *spell_configuration(const HierarchyConfig *config);

#endif
