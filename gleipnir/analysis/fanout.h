/* The stage that feeds several others the same trace. */
#ifndef GLEIPNIR_ANALYSIS_FANOUT_H
#define GLEIPNIR_ANALYSIS_FANOUT_H

#include <glib.h>

#include "analysis/stage.h"

typedef struct {
    Stage stage;
    GPtrArray *stages;
} Fanout;

Fanout *fanout_new(void);
void fanout_free(Fanout *fanout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fanout, fanout_free)

/* It borrows the stage. Add them all before another stage is given the fanout. */
void fanout_add(Fanout *fanout, Stage *stage);

#endif
