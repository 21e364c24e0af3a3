/* From a simulation to advice: proposals, then a trial of each on a second reading of the trace. */
#ifndef GLEIPNIR_ANALYSIS_ADVICE_ADVISER_H
#define GLEIPNIR_ANALYSIS_ADVICE_ADVISER_H

#include "analysis/advice.h"
#include "analysis/advice/walks.h"
#include "analysis/simulation.h"

enum {
    ADVICE_WATCHES = WATCH_CAUSES | WATCH_EVICTIONS | WATCH_LINE_USE
};

typedef struct Adviser Adviser;

/* The simulation had those watches and an estimate, and its owners have fields. Both have finished.
 */
Adviser *adviser_new(const Simulation *simulation, const Owners *owners, const Walks *walks);
void adviser_free(Adviser *adviser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Adviser, adviser_free)

/* The stage for the second reading, after a schedule; NULL if there is nothing to try. */
Stage *adviser_trials(Adviser *adviser, StreamOptions *options);

/* After that: of Advice, best first. `owners` are the second reading's. The caller frees it. */
GPtrArray *adviser_conclude(Adviser *adviser, const Owners *owners);

#endif
