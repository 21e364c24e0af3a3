/* The stage that hands its work to another thread, so that several stages can run at once. */
#ifndef GLEIPNIR_ANALYSIS_RELAY_H
#define GLEIPNIR_ANALYSIS_RELAY_H

#include "analysis/stage.h"

Stage *relay_new(Stage *next);
void relay_free(Stage *stage);

/* Returns when the next stage has taken everything. */
void relay_drain(Stage *stage);

#endif
