/* One background thread that works through a ring of job slots in order. */
#ifndef GLEIPNIR_TRACE_WORKER_H
#define GLEIPNIR_TRACE_WORKER_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    void (*run)(void *context, unsigned slot);
    void *context;
    unsigned slot_count;     /* a power of two */
    bool runs_beside_caller; /* it is worth a processor of its own */
    int caller_processor;
    unsigned submitted;
    unsigned finished;
    bool is_stopping;
    GThread *thread; /* started by the first job */
    GMutex lock;
    GCond changed;
} Worker;

/* The slot of the next job. It is free while fewer than slot_count jobs are pending. */
static inline unsigned worker_next_slot(const Worker *worker)
{
    return worker->submitted % worker->slot_count;
}

void worker_submit(Worker *worker, unsigned jobs);

/* For an idle worker: does the next job on the caller's thread. */
void worker_run_here(Worker *worker);

/* Returns how many jobs are still pending. */
unsigned worker_wait(Worker *worker, unsigned most_pending);

/* Finishes all jobs and ends the thread. A forked child just forgets the worker instead. */
void worker_stop(Worker *worker);

#endif
