/* Prints what sim --sample has estimated. */
#ifndef GLEIPNIR_CLI_SIM_SAMPLED_TABLES_H
#define GLEIPNIR_CLI_SIM_SAMPLED_TABLES_H

#include "analysis/sampling/sampler.h"
#include "cli/sim/results.h"

void print_sampled(const Sim *sim, const View *view, const Trace *trace, const Sampler *sampler);

#endif
