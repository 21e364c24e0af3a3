/* The stage that feeds several others the same trace, on as many threads as there are processors.
 */
#ifndef GLEIPNIR_ANALYSIS_FANOUT_H
#define GLEIPNIR_ANALYSIS_FANOUT_H

#include <glib.h>

#include "analysis/stage.h"

typedef struct Fanout Fanout;

struct Fanout {
    Stage stage;
    GPtrArray *stages; /* all, in the order in which they were added */
    GPtrArray *served; /* by this thread: some of those, and the relays to the lanes */
    GPtrArray *lanes;  /* the fanouts of other threads */
};

Fanout *fanout_new(void);
void fanout_free(Fanout *fanout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fanout, fanout_free)

/* It borrows the stage. Add them all before another stage is given the fanout. */
void fanout_add(Fanout *fanout, Stage *stage);

/* Deals the stages out to threads, once all are added. They must then share nothing in take() and
 * note(), and stream_drain() no longer waits for them. */
void fanout_spread(Fanout *fanout);

#endif
