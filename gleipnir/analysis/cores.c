#include "analysis/cores.h"

#include "analysis/relay.h"

enum {
    NO_CORE = MAX_CORES
};

struct Thread {
    Backlog backlog;
    Turns turns;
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
    Reference out_references[MAX_RUN + BACKLOG_SLACK];
    uint64_t out_offsets[MAX_RUN + BACKLOG_SLACK];
};

static void free_thread(void *data)
{
    Thread *thread = data;
    backlog_clear(&thread->backlog);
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
        backlog_clear(&thread->backlog);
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

/* Copies more than is needed, since a branch on the length would often be mispredicted. */
static inline void play_to(Cores *cores, Thread *thread, size_t end)
{
    size_t first = thread->turns.played;
    end = MAX(end, first);
    thread->turns.played = end;
    if (G_UNLIKELY(cores->out.count + end - first > MAX_RUN)) {
        cores->outlet = cores->relay;
        send_out(cores);
    }
    size_t to = cores->out.count;
    cores->out.count += end - first;
    const Reference *references = thread->backlog.references;
    const uint64_t *offsets = thread->backlog.offsets;
    do {
        memcpy(cores->out_references + to, references + first, BACKLOG_SLACK * sizeof *references);
        if (offsets)
            memcpy(cores->out_offsets + to, offsets + first, BACKLOG_SLACK * sizeof *offsets);
        to += BACKLOG_SLACK;
        first += BACKLOG_SLACK;
    } while (G_UNLIKELY(first < end));
}

static void cut_more(Cores *cores, Thread *thread)
{
    bool drops_repeats = cores->repeats->counts && cores->has_fetches && !thread->backlog.offsets;
    uint64_t turns_left = (cores->quantum - thread->crowded - 1) / TURN_TICKS + 1;
    turns_cut(&thread->turns, thread->backlog.references,
              &(Cutting){.core = thread->core,
                         .most_turns = MIN(turns_left, MAX_CUT_TURNS),
                         .has_fetches = cores->has_fetches,
                         .repeats = drops_repeats ? cores->repeats : NULL,
                         .latest = &cores->latest_code[thread->core]});
}

/* Fails if the turn needs more of the thread than is known. A cue ends a turn. */
G_GNUC_NO_INLINE static bool play_open_turn(Cores *cores, Thread *thread)
{
    Turns *turns = &thread->turns;
    for (;;) {
        if (turns->ends[turns->turn] > turns->played)
            play_to(cores, thread, turns->ends[turns->turn]);
        if (turns->turn < turns->open_turn) {
            turns->turn++;
            return true;
        }
        if (turns->uncut == turns->count) {
            Cue cue;
            if (!backlog_take(&thread->backlog, &cue))
                return false;
            if (cue.kind != CUE_REFERENCES) {
                turns->ticks = 0;
                obey(cores, thread, &cue);
                return true;
            }
            turns->uncut = 0;
            turns->count = cue.count;
        }
        cut_more(cores, thread);
    }
}

/* These are the turns after which the thread is sure to keep its core. */
static inline uint32_t quiet_turns(const Turns *turns)
{
    return MAX(turns->open_turn - turns->turn, 1) - 1;
}

/* Plays them up to the first that is not quiet. */
static void play_quiet_turns(Cores *cores)
{
    uint64_t busy = cores->busy, crowding = cores->ready.length ? TURN_TICKS : 0;
    unsigned core = cores->turn;
    bool is_alone = !(busy & (busy - 1));
    for (Thread *thread; thread = cores->running[core], quiet_turns(&thread->turns);
         core = next_busy(busy, core)) {
        Turns *turns = &thread->turns;
        uint32_t count = is_alone ? quiet_turns(turns) : 1;
        size_t last = (turns->turn += count) - 1;
        while (is_alone && last && !turns->ends[last])
            last--;
        thread->crowded += count * crowding;
        play_to(cores, thread, turns->ends[last]);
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
        cores->is_mid_turn = !play_open_turn(cores, thread);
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
    backlog_add_run(&thread->backlog, run);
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
    return (Signal){thread, ++thread->signals_given};
}
