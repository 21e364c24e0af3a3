/* Reads a trace twice: to find why it misses, and to try the changes that might help. */
#ifndef GLEIPNIR_CLI_STUDY_H
#define GLEIPNIR_CLI_STUDY_H

#include "analysis/advice.h"
#include "analysis/fanout.h"
#include "analysis/schedule.h"
#include "analysis/simulation.h"
#include "cli/traces.h"

typedef struct {
    HierarchyConfig config;
    ScheduleOptions schedule;
    CpiParameters processor;
    /* These may be NULL. Both get runs with offsets, and owners with their fields. */
    Stage *beside;    /* gets them as they were recorded */
    Stage *observer;  /* gets them as they were scheduled, with their misses; perhaps not fetches
                         that hit */
    unsigned details; /* more that those need */
} StudyPlan;

/* The simulation has watched causes, evictions and the use of lines. */
typedef struct {
    Stream *stream;
    const Owners *owners;
    Simulation *simulation;
    Fanout *observers;
    Stage *cpi_relay; /* NULL if the trace allows no estimate of cycles */
    unsigned threads;
    unsigned cores;
    GPtrArray *advice;     /* best first; empty if nothing is worth changing */
    const char *no_advice; /* if so, a sentence that says why */
} Study;

/* From the parsed cache_options, schedule_options and cpi_options. Several configurations are bad
 * usage. */
StudyPlan study_plan(void);

/* Frees the schedule. If it has failed, says why. */
bool end_schedule(Schedule *schedule, const Trace *trace);

/* For traces_visit(). */
unsigned study_flags(void);

/* On failure, says why and returns NULL. The result lasts while the trace is open. */
Study *study_new(Trace *trace, const StudyPlan *plan);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

#endif
