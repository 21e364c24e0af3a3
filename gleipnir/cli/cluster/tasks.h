/* Shares tasks out among the team's ranks, or else among threads. Each goes to whoever is free, but
 * results are collected in the tasks' order, so the outcome does not depend on who did them. */
#ifndef GLEIPNIR_CLI_CLUSTER_TASKS_H
#define GLEIPNIR_CLI_CLUSTER_TASKS_H

#include "cli/command.h"

/* Tasks and results are passed as floating references. */
typedef struct {
    unsigned count;
    bool stays_here; /* other ranks could not do them */
    GVariant *(*describe)(unsigned number, void *data);
    GVariant *(*perform)(GVariant *task, void *data); /* on any thread of any rank */
    void (*collect)(unsigned number, GVariant *result, void *data);
    void *data;
} Tasks;

/* For the leader. */
void tasks_run(const Tasks *tasks);

/* For the other ranks, which need only `perform` and `data`. */
G_NORETURN void tasks_serve(const Tasks *tasks);

#endif
