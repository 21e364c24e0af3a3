/* What a miss costs, by who has it and how far it goes, as the estimate of cycles found. With that,
 * a trial needs only to count. */
#ifndef GLEIPNIR_ANALYSIS_ADVICE_PRICES_H
#define GLEIPNIR_ANALYSIS_ADVICE_PRICES_H

#include "analysis/simulation.h"

typedef struct Prices Prices;

/* The simulation has an estimate. */
Prices *prices_new(const Simulation *simulation, const Owners *owners);
void prices_free(Prices *prices);

/* The stall cycles of an owner in any reading of the same trace, with the same caches. TLBs do not
 * count. */
double prices_apply(const Prices *prices, const Simulation *simulation, const Owners *owners,
                    uint32_t owner);

#endif
