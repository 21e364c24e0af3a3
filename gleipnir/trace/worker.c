#include "trace/worker.h"

#include "trace/affinity.h"

static void *run_jobs(void *data)
{
    Worker *worker = data;
    g_mutex_lock(&worker->lock);
    while (worker->finished != worker->submitted || !worker->is_stopping) {
        if (worker->finished == worker->submitted) {
            g_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        int busy_processor = worker->runs_beside_caller ? worker->caller_processor : NO_PROCESSOR;
        g_mutex_unlock(&worker->lock);
        affinity_avoid(busy_processor);
        worker->run(worker->context, worker->finished % worker->slot_count);
        g_mutex_lock(&worker->lock);
        worker->finished++;
        g_cond_signal(&worker->changed);
    }
    g_mutex_unlock(&worker->lock);
    return NULL;
}

void worker_submit(Worker *worker, unsigned jobs)
{
    g_mutex_lock(&worker->lock);
    worker->submitted += jobs;
    worker->caller_processor = sched_getcpu();
    g_mutex_unlock(&worker->lock);
    g_cond_signal(&worker->changed);
    if (!worker->thread)
        worker->thread = g_thread_new("gleipnir-worker", run_jobs, worker);
}

void worker_run_here(Worker *worker)
{
    worker->run(worker->context, worker_next_slot(worker));
    g_mutex_lock(&worker->lock);
    worker->finished = ++worker->submitted;
    g_mutex_unlock(&worker->lock);
}

unsigned worker_wait(Worker *worker, unsigned most_pending)
{
    g_mutex_lock(&worker->lock);
    while (worker->submitted - worker->finished > most_pending)
        g_cond_wait(&worker->changed, &worker->lock);
    unsigned pending = worker->submitted - worker->finished;
    g_mutex_unlock(&worker->lock);
    return pending;
}

void worker_stop(Worker *worker)
{
    if (!worker->thread)
        return;
    g_mutex_lock(&worker->lock);
    worker->is_stopping = true;
    g_mutex_unlock(&worker->lock);
    g_cond_signal(&worker->changed);
    g_thread_join(g_steal_pointer(&worker->thread));
    worker->is_stopping = false;
}
