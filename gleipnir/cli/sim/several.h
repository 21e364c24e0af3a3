/* Runs a plan on all its traces and configurations, shared out among ranks or threads. */
#ifndef GLEIPNIR_CLI_SIM_SEVERAL_H
#define GLEIPNIR_CLI_SIM_SEVERAL_H

#include "cli/sim/merge.h"

#define SEVERAL_DETAILS                                                                            \
    "\nSeveral traces are merged by name. Under mpirun or srun, the ranks share the work."

/* Gets each configuration's merge, and returns whether all went well. */
typedef bool (*Conclusion)(const Merge *merge, void *data);

/* Concludes only if the plan merges. Returns the exit status, but only in the team's leader. */
int several_run(Sim *sim, const Arguments *arguments, Conclusion conclude, void *data);

#endif
