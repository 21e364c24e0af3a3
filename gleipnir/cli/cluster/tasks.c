#include "cli/cluster/tasks.h"

#include "cli/cluster/team.h"
#include "cli/progress.h"

enum {
    RESULTS_PER_WORKER = 3 /* how far the others may get ahead of a slow task */
};

typedef struct {
    GVariant *task;
    GVariant *result;
} Errand;

typedef struct {
    const Tasks *tasks;
    GThreadPool *threads;
    GAsyncQueue *finished; /* of Errand */
    unsigned idle_threads;
    GQueue idle_ranks;
    unsigned *number_of_rank;
    GVariant **results;
    Errand *errands;
} Dispatcher;

static void run_errand(void *item, void *data)
{
    Errand *errand = item;
    Dispatcher *dispatcher = data;
    progress_disable();
    errand->result =
        g_variant_ref_sink(dispatcher->tasks->perform(errand->task, dispatcher->tasks->data));
    g_clear_pointer(&errand->task, g_variant_unref);
    g_async_queue_push(dispatcher->finished, errand);
}

/* Returns false if nobody is free. */
static bool assign(Dispatcher *dispatcher, unsigned number)
{
    unsigned rank = GPOINTER_TO_UINT(g_queue_pop_head(&dispatcher->idle_ranks));
    if (!rank && !dispatcher->idle_threads)
        return false;
    GVariant *task = dispatcher->tasks->describe(number, dispatcher->tasks->data);
    if (rank) {
        dispatcher->number_of_rank[rank] = number;
        team_send(rank, task);
    } else {
        dispatcher->idle_threads--;
        dispatcher->errands[number].task = g_variant_ref_sink(task);
        g_thread_pool_push(dispatcher->threads, &dispatcher->errands[number], NULL);
    }
    return true;
}

static void gather(Dispatcher *dispatcher)
{
    bool has_news = false;
    unsigned rank;
    for (GVariant *result; (result = team_poll(&rank)); has_news = true) {
        dispatcher->results[dispatcher->number_of_rank[rank]] = result;
        g_queue_push_tail(&dispatcher->idle_ranks, GUINT_TO_POINTER(rank));
    }
    uint64_t patience = team_size() > 1 ? TEAM_POLL_MICROSECONDS : G_USEC_PER_SEC;
    Errand *errand = g_async_queue_timeout_pop(dispatcher->finished, has_news ? 0 : patience);
    for (; errand; errand = g_async_queue_try_pop(dispatcher->finished)) {
        dispatcher->results[errand - dispatcher->errands] = errand->result;
        dispatcher->idle_threads++;
    }
}

void tasks_run(const Tasks *tasks)
{
    unsigned ranks = tasks->stays_here ? 1 : team_size();
    unsigned threads = ranks > 1 ? 1 : g_get_num_processors();
    Dispatcher dispatcher = {.tasks = tasks,
                             .finished = g_async_queue_new(),
                             .idle_threads = threads,
                             .number_of_rank = g_new(unsigned, ranks),
                             .results = g_new0(GVariant *, tasks->count),
                             .errands = g_new(Errand, tasks->count)};
    dispatcher.threads = g_thread_pool_new(run_errand, &dispatcher, (int)threads, FALSE, NULL);
    for (unsigned rank = 1; rank < ranks; rank++)
        g_queue_push_tail(&dispatcher.idle_ranks, GUINT_TO_POINTER(rank));

    unsigned most_ahead = RESULTS_PER_WORKER * MAX(ranks, threads);
    for (unsigned assigned = 0, collected = 0; collected < tasks->count;) {
        while (assigned < MIN(tasks->count, collected + most_ahead) &&
               assign(&dispatcher, assigned))
            assigned++;
        g_autoptr(GVariant) result = g_steal_pointer(&dispatcher.results[collected]);
        if (result)
            tasks->collect(collected++, result, tasks->data);
        else
            gather(&dispatcher);
        progress_show(collected, tasks->count);
    }
    progress_erase();

    g_thread_pool_free(dispatcher.threads, FALSE, TRUE);
    g_async_queue_unref(dispatcher.finished);
    g_queue_clear(&dispatcher.idle_ranks);
    g_free(dispatcher.number_of_rank);
    g_free(dispatcher.results);
    g_free(dispatcher.errands);
}

void tasks_serve(const Tasks *tasks)
{
    progress_disable();
    for (;;) {
        g_autoptr(GVariant) task = team_await();
        team_send(0, tasks->perform(task, tasks->data));
    }
}
