/* Reads the events that analyses care about from their lines. */
#ifndef GLEIPNIR_ANALYSIS_MILESTONES_H
#define GLEIPNIR_ANALYSIS_MILESTONES_H

#include <glib.h>
#include <stdbool.h>

#include "analysis/stage.h"

/* Returns false for any other event. A mark's text goes into `texts`. */
bool milestone_parse(const char *line, uint32_t thread, GStringChunk *texts, Milestone *milestone);

#endif
