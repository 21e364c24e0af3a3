#include "analysis/cores.h"

#include "analysis/packing.h"
#include "analysis/relay.h"
#include "analysis/spill.h"

enum {
    NO_CORE = MAX_CORES,
    PREFETCH_DISTANCE = 8 /* references; this machine cannot follow dozens of threads by itself */
};

typedef enum {
    CUE_REFERENCES,
    CUE_START,
    CUE_SIGNAL,
    CUE_AWAIT,
    CUE_MARK,
    CUE_EXIT,
} CueKind;

/* An item of a thread's queue. Packed references follow theirs. */
typedef struct {
    CueKind kind;
    union {
        uint32_t count;
        Thread *child;
        Signal awaited;
        Milestone mark;
    };
} Cue;

G_STATIC_ASSERT(sizeof(Cue) + MAX_PACKED_BYTES <= MAX_SPILL_ITEM);

struct Thread {
    /* Unpacked, and still to run. */
    const Reference *next;
    const Reference *end;
    Reference *references;
    uint64_t *offsets;
    SpillQueue queue;

    int64_t credit;   /* ticks left of its turn; a long fetch leaves a debt */
    uint64_t crowded; /* ticks on its core while others waited for one */
    unsigned core;    /* where it runs, or ran last */

    uint64_t signals_given;
    uint64_t signals_passed;
    uint64_t awaited_signals;
    GQueue waiters;
};

struct Cores {
    Stage *next;
    Stage *relay;  /* to the next stage, which then has a thread to itself */
    Stage *outlet; /* one of these two: the relay from the first full run of mixed threads on */
    unsigned count;
    uint64_t quantum;
    Spill *spill;
    GPtrArray *threads;
    bool has_fetches;
    bool has_offsets;

    Thread *running[MAX_CORES];
    unsigned residents[MAX_CORES]; /* live threads that ran there last */
    uint64_t busy;                 /* a bit for each core */
    GQueue ready;
    unsigned live;
    unsigned turn; /* the core whose turn it is */
    bool is_mid_turn;

    CodeRepeats *repeats;
    LatestCode latest_code[MAX_CORES];

    Run out;
    Reference out_references[MAX_RUN];
    uint64_t out_offsets[MAX_RUN];
    uint8_t item[MAX_SPILL_ITEM];
};

/* A reference in one register, since setting its bit-field in memory slows the replay by a quarter.
 */
typedef uint64_t Whole __attribute__((vector_size(sizeof(Reference))));

static inline Whole core_stamp(unsigned core)
{
    Reference first = {.core = 1};
    Whole unit;
    memcpy(&unit, &first, sizeof unit);
    return (Whole){0, unit[1] * core};
}

static inline void copy_stamped(Reference *to, const Reference *from, Whole stamp)
{
    Whole whole;
    memcpy(&whole, from, sizeof whole);
    whole |= stamp;
    memcpy(to, &whole, sizeof whole);
}

static void release_buffers(Thread *thread)
{
    g_clear_pointer(&thread->references, g_free);
    g_clear_pointer(&thread->offsets, g_free);
    spill_queue_deinit(&thread->queue);
}

static void free_thread(void *data)
{
    Thread *thread = data;
    release_buffers(thread);
    g_queue_clear(&thread->waiters);
    g_free(thread);
}

Cores *cores_new(unsigned count, uint64_t quantum, CodeRepeats *repeats, Stage *next)
{
    Cores *cores = g_new0(Cores, 1);
    cores->outlet = cores->next = next;
    cores->relay = relay_new(next);
    cores->count = count;
    cores->quantum = quantum;
    cores->repeats = repeats;
    cores->spill = spill_new();
    cores->threads = g_ptr_array_new_with_free_func(free_thread);
    cores->out = (Run){.references = cores->out_references, .core_count = 1};
    return cores;
}

void cores_free(Cores *cores)
{
    relay_free(cores->relay);
    g_ptr_array_unref(cores->threads);
    g_queue_clear(&cores->ready);
    spill_free(cores->spill);
    g_free(cores);
}

bool cores_check(const Cores *cores, GError **error)
{
    return spill_check(cores->spill, error);
}

unsigned cores_used(const Cores *cores)
{
    return cores->out.core_count;
}

static void send_out(Cores *cores)
{
    if (cores->out.count == MAX_RUN)
        cores->outlet = cores->relay;
    cores->out.offsets = cores->has_offsets ? cores->out_offsets : NULL;
    if (cores->out.count)
        cores->outlet->take(cores->outlet, &cores->out);
    cores->out.count = 0;
}

void cores_flush(Cores *cores)
{
    send_out(cores);
    if (cores->outlet == cores->relay)
        relay_drain(cores->relay);
    cores->outlet = cores->next;
}

void cores_pass(Cores *cores, unsigned core, const Run *run)
{
    cores_flush(cores);
    cores->latest_code[core] = (LatestCode){0};
    Run placed = *run;
    placed.core_count = cores->out.core_count = MAX(cores->out.core_count, core + 1);
    if (core) {
        for (size_t i = 0; i < run->count; i++)
            copy_stamped(&cores->out_references[i], &run->references[i], core_stamp(core));
        placed.references = cores->out_references;
    }
    cores->next->take(cores->next, &placed);
}

static void occupy(Cores *cores, unsigned core, Thread *thread)
{
    if (thread->core != NO_CORE)
        cores->residents[thread->core]--;
    cores->residents[core]++;
    thread->core = core;
    thread->crowded = 0;
    cores->running[core] = thread;
    cores->busy |= 1ULL << core;
    cores->out.core_count = MAX(cores->out.core_count, core + 1);
}

static void vacate(Cores *cores, unsigned core)
{
    cores->running[core] = NULL;
    cores->busy &= ~(1ULL << core);
    if (cores->ready.length)
        occupy(cores, core, g_queue_pop_head(&cores->ready));
}

/* Its own if that is idle, or else the idle one that the fewest others would come back to. */
static unsigned choose_core(const Cores *cores, const Thread *thread)
{
    if (thread->core != NO_CORE && !cores->running[thread->core])
        return thread->core;
    unsigned best = NO_CORE;
    for (unsigned core = 0; core < cores->count; core++)
        if (!cores->running[core] &&
            (best == NO_CORE || cores->residents[core] < cores->residents[best]))
            best = core;
    return best;
}

static void make_ready(Cores *cores, Thread *thread)
{
    unsigned core = choose_core(cores, thread);
    if (core == NO_CORE)
        g_queue_push_tail(&cores->ready, thread);
    else
        occupy(cores, core, thread);
}

static void start(Cores *cores, Thread *thread)
{
    cores->live++;
    make_ready(cores, thread);
}

static void pass_signal(Cores *cores, Thread *thread)
{
    thread->signals_passed++;
    for (unsigned left = thread->waiters.length; left; left--) {
        Thread *waiter = g_queue_pop_head(&thread->waiters);
        if (waiter->awaited_signals <= thread->signals_passed)
            make_ready(cores, waiter);
        else
            g_queue_push_tail(&thread->waiters, waiter);
    }
}

static void obey(Cores *cores, Thread *thread, const Cue *cue)
{
    switch (cue->kind) {
    case CUE_START:
        start(cores, cue->child);
        break;
    case CUE_SIGNAL:
        pass_signal(cores, thread);
        break;
    case CUE_AWAIT:
        if (cue->awaited.thread->signals_passed < cue->awaited.signals) {
            thread->awaited_signals = cue->awaited.signals;
            g_queue_push_tail(&cue->awaited.thread->waiters, thread);
            vacate(cores, thread->core);
        }
        break;
    case CUE_MARK:
        send_out(cores);
        stage_note(cores->outlet, &cue->mark);
        break;
    case CUE_EXIT:
        cores->live--;
        cores->residents[thread->core]--;
        vacate(cores, thread->core);
        pass_signal(cores, thread);
        release_buffers(thread);
        break;
    case CUE_REFERENCES:
        g_assert_not_reached();
    }
}

static void unpack(const Cores *cores, Thread *thread, const uint8_t *packed, size_t count)
{
    if (!thread->references) {
        thread->references = g_new(Reference, MAX_PACKED_REFERENCES);
        thread->offsets = cores->has_offsets ? g_new(uint64_t, MAX_PACKED_REFERENCES) : NULL;
    }
    unpack_references(packed, thread->references, thread->offsets, count);
    thread->next = thread->references;
    thread->end = thread->references + count;
}

/* Returns whether the turn is over, rather than the references or the room for them. An
 * instruction's accesses stay with its fetch. */
static inline bool spend_credit(Cores *cores, Thread *thread)
{
    const Reference *first = thread->next, *next = first;
    size_t room = MAX_RUN - cores->out.count;
    const Reference *end = first + MIN((size_t)(thread->end - first), room);
    Reference *out = cores->out_references + cores->out.count;
    unsigned least_timed = cores->has_fetches ? REFERENCE_FETCH : REFERENCE_READ;
    Whole stamp = core_stamp(thread->core);
    const CodeRepeats repeats = *cores->repeats;
    bool drops_repeats = repeats.counts && cores->has_fetches && !thread->offsets;
    LatestCode *latest = &cores->latest_code[thread->core];
    int64_t credit = thread->credit;
    __builtin_prefetch(first + PREFETCH_DISTANCE);
    __builtin_prefetch(first + PREFETCH_DISTANCE + 4);
    for (; next < end; next++) {
        bool is_dropped = false;
        if (next->kind >= least_timed) {
            if (credit <= 0)
                break;
            credit -= next->count;
            is_dropped = drops_repeats && code_repeats_take(&repeats, latest, next);
        }
        copy_stamped(out, next, stamp);
        out += !is_dropped;
    }
    if (thread->offsets)
        memcpy(cores->out_offsets + cores->out.count,
               thread->offsets + (first - thread->references), (next - first) * sizeof(uint64_t));
    cores->out.count = out - cores->out_references;
    thread->next = next;
    thread->credit = credit;
    return next < end;
}

/* Fails if the turn needs more of the thread than is known. A cue ends a turn. */
static inline bool play_turn(Cores *cores, Thread *thread)
{
    for (;;) {
        if (thread->next == thread->end) {
            Bytes item = spill_pop(cores->spill, &thread->queue);
            if (!item.data)
                return false;
            Cue cue;
            memcpy(&cue, item.data, sizeof cue);
            if (cue.kind != CUE_REFERENCES) {
                thread->credit = 0;
                obey(cores, thread, &cue);
                return true;
            }
            unpack(cores, thread, item.data + sizeof cue, cue.count);
        }
        if (spend_credit(cores, thread))
            return true;
        if (cores->out.count == MAX_RUN)
            send_out(cores);
    }
}

static void advance(Cores *cores)
{
    while (cores->busy) {
        if (!cores->is_mid_turn) {
            uint64_t later = cores->busy & ~1ULL << cores->turn;
            cores->turn = __builtin_ctzll(later ? later : cores->busy);
            cores->running[cores->turn]->credit += TURN_TICKS;
        }
        unsigned core = cores->turn;
        Thread *thread = cores->running[core];
        cores->is_mid_turn = !play_turn(cores, thread);
        if (cores->is_mid_turn)
            return;
        if (cores->ready.length && cores->running[core] == thread &&
            (thread->crowded += TURN_TICKS) >= cores->quantum) {
            g_queue_push_tail(&cores->ready, thread);
            vacate(cores, core);
        }
    }
}

static void add_cue(Cores *cores, Thread *thread, Cue cue)
{
    spill_push(cores->spill, &thread->queue, &cue, sizeof cue);
    advance(cores);
}

Thread *cores_create(Cores *cores, Thread *parent)
{
    Thread *thread = g_new0(Thread, 1);
    thread->core = NO_CORE;
    g_ptr_array_add(cores->threads, thread);
    if (parent)
        add_cue(cores, parent, (Cue){.kind = CUE_START, .child = thread});
    else
        start(cores, thread);
    return thread;
}

void cores_add(Cores *cores, Thread *thread, const Run *run)
{
    cores->out.owner_count = run->owner_count;
    cores->has_offsets = run->offsets;
    if (cores->live == 1 && thread->core != NO_CORE) { /* and so nothing is held */
        cores_pass(cores, thread->core, run);
        return;
    }
    code_repeats_reserve(cores->repeats, run->owner_count);
    for (size_t i = 0; i < run->count && !cores->has_fetches; i++)
        cores->has_fetches = run->references[i].kind == REFERENCE_FETCH;
    for (size_t done = 0; done < run->count; done += MAX_PACKED_REFERENCES) {
        Cue cue = {.kind = CUE_REFERENCES, .count = MIN(run->count - done, MAX_PACKED_REFERENCES)};
        memcpy(cores->item, &cue, sizeof cue);
        size_t size = pack_references(cores->item + sizeof cue, run->references + done,
                                      run->offsets ? run->offsets + done : NULL, cue.count);
        spill_push(cores->spill, &thread->queue, cores->item, sizeof cue + size);
    }
    advance(cores);
}

void cores_mark(Cores *cores, Thread *thread, const Milestone *mark)
{
    add_cue(cores, thread, (Cue){.kind = CUE_MARK, .mark = *mark});
}

Signal cores_signal(Cores *cores, Thread *thread)
{
    add_cue(cores, thread, (Cue){.kind = CUE_SIGNAL});
    return (Signal){thread, ++thread->signals_given};
}

void cores_await(Cores *cores, Thread *thread, Signal signal)
{
    add_cue(cores, thread, (Cue){.kind = CUE_AWAIT, .awaited = signal});
}

Signal cores_exit(Cores *cores, Thread *thread)
{
    add_cue(cores, thread, (Cue){.kind = CUE_EXIT});
    spill_close(cores->spill, &thread->queue);
    return (Signal){thread, ++thread->signals_given};
}
