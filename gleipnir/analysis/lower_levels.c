#include "analysis/lower_levels.h"

#include "cache/level.h"
#include "trace/worker.h"

enum {
    BATCH_COUNT = 8,
    BATCH_REQUESTS = 8192
};

typedef struct {
    Level *level;
    size_t count;
    Request requests[BATCH_REQUESTS];
} RequestBatch;

struct LowerLevels {
    Outlet outlet;
    bool is_awaited;
    Worker worker;
    RequestBatch batches[BATCH_COUNT];
};

static void serve_batch(void *context, unsigned slot)
{
    RequestBatch *batch = &((LowerLevels *)context)->batches[slot];
    level_serve_all(batch->level, batch->requests, batch->count);
}

static void pass_on(Outlet *outlet, Level *level, bool waits)
{
    LowerLevels *lower = (LowerLevels *)outlet;
    Worker *worker = &lower->worker;
    RequestBatch *batch = &lower->batches[worker_next_slot(worker)];
    if (lower->is_awaited && !waits) {
        batch->level = level;
        batch->count = level->queue.count;
        worker_submit(worker, 1);
        worker_wait(worker, BATCH_COUNT - 1);
        batch = &lower->batches[worker_next_slot(worker)];
    } else {
        worker_wait(worker, 0);
        level_serve_all(level, level->queue.requests, level->queue.count);
    }
    level->queue =
        (Queue){batch->requests, 0, lower->is_awaited ? BATCH_REQUESTS : QUEUE_SIZE, outlet};
}

LowerLevels *lower_levels_new(Hierarchy *hierarchy)
{
    LowerLevels *lower = g_new0(LowerLevels, 1);
    lower->outlet.pass_on = pass_on;
    lower->worker = (Worker){.run = serve_batch,
                             .context = lower,
                             .slot_count = BATCH_COUNT,
                             .runs_beside_caller = true};
    hierarchy_divert(hierarchy, &lower->outlet);
    return lower;
}

void lower_levels_free(LowerLevels *lower)
{
    worker_stop(&lower->worker);
    g_free(lower);
}

void lower_levels_hurry(LowerLevels *lower, bool is_awaited)
{
    lower->is_awaited = is_awaited;
}
