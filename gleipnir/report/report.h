/* One self-contained HTML page about a simulation. page/data.d.ts describes the data in it. */
#ifndef GLEIPNIR_REPORT_REPORT_H
#define GLEIPNIR_REPORT_REPORT_H

#include <jansson.h>
#include <time.h>

#include "analysis/sampling/phases.h"
#include "analysis/simulation.h"
#include "report/observers.h"
#include "trace/output.h"

typedef struct {
    const char *title;
    const char *const *notices; /* what the trace lacks; ends in NULL */
    time_t recorded;            /* no earlier than the end of the recording */
    const Owners *owners;       /* with their fields */
    const Simulation *simulation;
    const Observers *observers;
    unsigned threads;
    unsigned cores;
    const GPtrArray *advice;
    const char *no_advice;
    /* NULL, or what `sim --format=json` gives for several traces, with this one's place in "worst".
     */
    const json_t *merged;
    const Phases *phases; /* NULL if the trace has none */
} Findings;

void report_write(const Findings *findings, Output *output);

/* The page of `gleipnir diff`, from its ComparisonData. */
void report_write_comparison(json_t *comparison, const CacheConfig *cache, Output *output);

#endif
