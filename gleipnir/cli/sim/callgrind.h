/* Writes a simulation as a Callgrind profile, for KCachegrind and callgrind_annotate. */
#ifndef GLEIPNIR_CLI_SIM_CALLGRIND_H
#define GLEIPNIR_CLI_SIM_CALLGRIND_H

#include "analysis/owners.h"
#include "analysis/simulation.h"

enum {
    CALLGRIND_DETAILS = DETAIL_PATH | DETAIL_CODE_LINE
};

/* On failure, says why and returns false. */
bool callgrind_write(const char *path, const Simulation *simulation, const Owners *owners);

#endif
