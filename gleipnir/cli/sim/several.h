/* Runs a plan on all its traces and configurations, shared out among ranks or threads. */
#ifndef GLEIPNIR_CLI_SIM_SEVERAL_H
#define GLEIPNIR_CLI_SIM_SEVERAL_H

#include "cli/sim/merge.h"

#define SEVERAL_DETAILS                                                                            \
    "\nSeveral traces are merged by name. Under mpirun or srun, the ranks share the work."

/* Gets each configuration's merge, and returns whether all went well. */
typedef bool (*Conclusion)(const Merge *merge, void *data);

typedef struct {
    Sim *sim;
    TraceVisitor simulate; /* its data is a copy of `sim` */
    unsigned (*ranking_cache)(const HierarchyConfig *config);
    Conclusion conclude; /* NULL keeps the traces apart */
    void *data;
} Several;

/* Returns the exit status, but only in the team's leader. */
int several_run(const Several *several, const Arguments *arguments);

/* In sim.c. Merges the misses of each variable with the parsed cache and schedule options. */
int sim_merge_variables(const Arguments *arguments, uint64_t limit, Conclusion conclude,
                        void *data);

#endif
