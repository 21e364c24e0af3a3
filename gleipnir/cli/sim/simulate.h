/* Runs one trace through the planned caches. */
#ifndef GLEIPNIR_CLI_SIM_SIMULATE_H
#define GLEIPNIR_CLI_SIM_SIMULATE_H

#include "cli/traces.h"

/* A TraceVisitor whose data is a Sim. It prints the results, or adds them to the Sim's parts. */
bool sim_visit(Trace *trace, void *data);

#endif
