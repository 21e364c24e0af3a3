/* sim --sample: estimates from samples of a long trace. */
#ifndef GLEIPNIR_CLI_SIM_SAMPLED_H
#define GLEIPNIR_CLI_SIM_SAMPLED_H

#include "cli/sim/results.h"

extern const GOptionEntry sample_options[];

/* It is bad usage to ask for samples and for what needs the whole trace. */
void sample_check_usage(const Sim *sim, bool needs_whole_trace, bool merges);

typedef enum {
    SAMPLING_DECLINED, /* not asked for; or impossible, as it has said. The trace is still unread */
    SAMPLING_DONE,
    SAMPLING_FAILED
} Sampling;

Sampling sample_trace(Sim *sim, const Trace *trace,
                      unsigned (*ranking_cache)(const HierarchyConfig *config));

#endif
