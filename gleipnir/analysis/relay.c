#include "analysis/relay.h"

#include "trace/worker.h"

enum {
    SLOT_COUNT = 32,
    SLOTS_PER_WAKING = 4
};

/* A copy of a run, or a milestone if the run is empty. */
typedef struct {
    Run run;
    Milestone milestone;
    Reference references[MAX_RUN];
    uint64_t offsets[MAX_RUN];
    MissMask misses[MAX_RUN];
} Slot;

typedef struct {
    Stage stage;
    Stage *next;
    Worker worker;
    unsigned filled; /* but not yet submitted */
    bool is_ahead;
    Slot slots[SLOT_COUNT];
} Relay;

static void deliver(void *context, unsigned slot)
{
    const Relay *relay = context;
    if (relay->slots[slot].run.count)
        relay->next->take(relay->next, &relay->slots[slot].run);
    else
        stage_note(relay->next, &relay->slots[slot].milestone);
}

static void submit(Relay *relay, unsigned most_pending)
{
    if (relay->filled)
        worker_submit(&relay->worker, relay->filled);
    relay->filled = 0;
    relay->is_ahead = worker_wait(&relay->worker, most_pending) > SLOT_COUNT / 2;
}

static Slot *next_slot(Relay *relay)
{
    if (relay->filled == SLOTS_PER_WAKING)
        submit(relay, SLOT_COUNT - SLOTS_PER_WAKING);
    return &relay->slots[(worker_next_slot(&relay->worker) + relay->filled++) % SLOT_COUNT];
}

static void take(Stage *stage, const Run *run)
{
    Slot *slot = next_slot((Relay *)stage);
    slot->run = *run;
    slot->run.is_awaited = ((Relay *)stage)->is_ahead;
    slot->run.references =
        memcpy(slot->references, run->references, run->count * sizeof(Reference));
    if (run->offsets)
        slot->run.offsets = memcpy(slot->offsets, run->offsets, run->count * sizeof(uint64_t));
    if (run->misses)
        slot->run.misses = memcpy(slot->misses, run->misses, run->count * sizeof(MissMask));
}

static void note(Stage *stage, const Milestone *milestone)
{
    Slot *slot = next_slot((Relay *)stage);
    slot->run.count = 0;
    slot->milestone = *milestone;
}

void relay_drain(Stage *stage)
{
    submit((Relay *)stage, 0);
}

static void meet(Stage *stage, const Owners *owners)
{
    relay_drain(stage);
    stage_meet(((Relay *)stage)->next, owners);
}

static void finish(Stage *stage)
{
    relay_drain(stage);
    stage_finish(((Relay *)stage)->next);
}

Stage *relay_new(Stage *next)
{
    Relay *relay = g_new0(Relay, 1);
    relay->stage = (Stage){next->meet ? meet : NULL, take, note, finish};
    relay->next = next;
    relay->worker = (Worker){
        .run = deliver, .context = relay, .slot_count = SLOT_COUNT, .runs_beside_caller = true};
    return &relay->stage;
}

void relay_free(Stage *stage)
{
    worker_stop(&((Relay *)stage)->worker);
    g_free(stage);
}
