#include "analysis/cores.h"

enum {
    NO_CORE = MAX_CORES
};

struct Thread {
    Backlog backlog;
    Turns *turns;     /* from its start to its exit */
    uint64_t crowded; /* ticks on its core while others waited for one */
    unsigned core;    /* where it runs, or ran last */

    uint64_t signals_given;
    uint64_t signals_passed;
    uint64_t awaited_signals;
    GQueue waiters;
};

struct Cores {
    Mixer *mixer;
    unsigned count;
    uint64_t quantum;
    Spill *spill;
    GPtrArray *threads;
    bool has_fetches;

    Thread *running[MAX_CORES];
    unsigned residents[MAX_CORES]; /* live threads that ran there last */
    uint64_t busy;                 /* a bit for each core */
    GQueue ready;
    unsigned live;
    unsigned turn; /* the core whose turn it is */
    bool is_mid_turn;

    CodeRepeats *repeats;
    LatestCode latest_code[MAX_CORES];
};

static void release_buffers(Thread *thread)
{
    backlog_clear(&thread->backlog);
    g_clear_pointer(&thread->turns, g_free);
}

static void free_thread(void *data)
{
    Thread *thread = data;
    release_buffers(thread);
    g_queue_clear(&thread->waiters);
    g_free(thread);
}

Cores *cores_new(unsigned count, uint64_t quantum, CodeRepeats *repeats, Mixer *mixer)
{
    Cores *cores = g_new0(Cores, 1);
    cores->mixer = mixer;
    cores->count = count;
    cores->quantum = quantum;
    cores->repeats = repeats;
    cores->spill = spill_new();
    cores->threads = g_ptr_array_new_with_free_func(free_thread);
    return cores;
}

void cores_free(Cores *cores)
{
    g_ptr_array_unref(cores->threads);
    g_queue_clear(&cores->ready);
    spill_free(cores->spill);
    g_free(cores);
}

bool cores_check(const Cores *cores, GError **error)
{
    return spill_check(cores->spill, error);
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
    mixer_expect_core(cores->mixer, core);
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
    thread->turns = g_new0(Turns, 1);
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
        mixer_note(cores->mixer, &cue->mark);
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

static inline unsigned next_busy(uint64_t busy, unsigned core)
{
    uint64_t later = busy & ~1ULL << core;
    return __builtin_ctzll(later ? later : busy);
}

static inline void play(Cores *cores, const Thread *thread, uint32_t turn_count)
{
    const uint16_t *starts = thread->turns->starts + thread->turns->turn;
    mixer_add(cores->mixer, thread->backlog.references, thread->backlog.offsets, starts[0],
              starts[turn_count]);
}

static void cut_more(Cores *cores, Thread *thread)
{
    bool drops_repeats = cores->repeats->counts && cores->has_fetches && !thread->backlog.offsets;
    turns_cut(thread->turns, thread->backlog.references,
              &(Cutting){.core = thread->core,
                         .most_turns = (cores->quantum - thread->crowded - 1) / TURN_TICKS + 1,
                         .has_fetches = cores->has_fetches,
                         .repeats = cores->repeats,
                         .latest = drops_repeats ? &cores->latest_code[thread->core] : NULL});
}

/* Fails if the turn needs more of the thread than is known. A cue ends a turn. */
G_GNUC_NO_INLINE static bool play_turn(Cores *cores, Thread *thread)
{
    Turns *turns = thread->turns;
    for (;;) {
        uint16_t *starts = turns->starts + turns->turn;
        if (starts[0] < starts[1])
            play(cores, thread, 1);
        starts[0] = starts[1]; /* an open turn comes here again */
        if (turns->turn < turns->open_turn) {
            turns->turn++;
            return true;
        }
        if (turns->uncut == turns->end) {
            Cue cue;
            if (!backlog_take(&thread->backlog, &cue))
                return false;
            if (cue.kind != CUE_REFERENCES) {
                turns->ticks = 0;
                obey(cores, thread, &cue);
                return true;
            }
            turns->uncut = 0;
            turns->end = cue.count;
        }
        cut_more(cores, thread);
    }
}

/* Only the last closed turn can end the quantum, and only the open one can have a cue. */
static inline uint32_t quiet_turns(const Turns *turns)
{
    return MAX(turns->open_turn - turns->turn, 1) - 1;
}

/* Up to the first that is not quiet. */
static void play_quiet_turns(Cores *cores)
{
    uint64_t busy = cores->busy, crowding = cores->ready.length ? TURN_TICKS : 0;
    bool is_alone = !(busy & (busy - 1));
    unsigned core = cores->turn;
    for (; quiet_turns(cores->running[core]->turns); core = next_busy(busy, core)) {
        Thread *thread = cores->running[core];
        uint32_t count = is_alone ? quiet_turns(thread->turns) : 1;
        play(cores, thread, count);
        thread->turns->turn += count;
        thread->crowded += count * crowding;
    }
    cores->turn = core;
}

static void advance(Cores *cores)
{
    while (cores->busy) {
        if (!cores->is_mid_turn)
            cores->turn = next_busy(cores->busy, cores->turn);
        play_quiet_turns(cores);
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
    backlog_add_cue(&thread->backlog, &cue);
    advance(cores);
}

Thread *cores_create(Cores *cores, Thread *parent)
{
    Thread *thread = g_new0(Thread, 1);
    thread->backlog.spill = cores->spill;
    thread->core = NO_CORE;
    g_ptr_array_add(cores->threads, thread);
    if (parent)
        add_cue(cores, parent, (Cue){.kind = CUE_START, .child = thread});
    else
        start(cores, thread);
    return thread;
}

bool cores_add(Cores *cores, Thread *thread, const Run *run)
{
    if (cores->live == 1 && thread->core != NO_CORE) { /* and so nothing is held */
        cores->latest_code[thread->core] = (LatestCode){0};
        mixer_pass(cores->mixer, thread->core, run);
        return false;
    }
    mixer_expect_run(cores->mixer, run);
    code_repeats_reserve(cores->repeats, run->owner_count);
    for (size_t i = 0; i < run->count && !cores->has_fetches; i++)
        cores->has_fetches = run->references[i].kind == REFERENCE_FETCH;
    backlog_add_run(&thread->backlog, run);
    advance(cores);
    return true;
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
    return (Signal){thread, ++thread->signals_given};
}
