/* Follows the threads in the recorded order, and turns their milestones into cues for the cores. */
#include "analysis/schedule.h"

#include "analysis/cores.h"

/* One life of a thread number. A damaged or foreign trace may use a number again. */
typedef struct {
    Thread *thread; /* NULL in the recorded order */
    unsigned core;  /* in the recorded order only */
    bool has_ended;
    bool has_just_joined;
    Signal exit;
} Life;

typedef struct {
    uint64_t address;
    Signal latest_wake;
} Futex;

struct Schedule {
    Stage stage;
    Stage *next;
    Mixer *mixer;
    Cores *cores;
    CodeRepeats repeats;
    unsigned core_limit;
    bool keeps_recorded_order;
    _Atomic bool is_holding;
    unsigned residents[MAX_CORES]; /* in the recorded order only */

    GPtrArray *lives;
    GHashTable *numbers; /* each one's latest life */
    GHashTable *futexes;
    Life *latest; /* to run */
    Signal latest_exit;
};

static Life *life_of(const Schedule *schedule, uint32_t number)
{
    return g_hash_table_lookup(schedule->numbers, GUINT_TO_POINTER(number));
}

static void end_life(Schedule *schedule, Life *life)
{
    if (!life || life->has_ended)
        return;
    life->has_ended = true;
    if (life->thread)
        schedule->latest_exit = life->exit = cores_exit(schedule->cores, life->thread);
    else
        schedule->residents[life->core]--;
}

static void follow(Schedule *schedule, const Life *life, Signal signal)
{
    if (signal.thread && signal.thread != life->thread)
        cores_await(schedule->cores, life->thread, signal);
}

static Life *begin_life(Schedule *schedule, uint32_t number, const Life *parent)
{
    Life *life = g_new0(Life, 1), *earlier = life_of(schedule, number);
    g_ptr_array_add(schedule->lives, life);
    g_hash_table_insert(schedule->numbers, GUINT_TO_POINTER(number), life);
    if (!schedule->keeps_recorded_order)
        life->thread =
            cores_create(schedule->cores, parent && !parent->has_ended ? parent->thread : NULL);
    end_life(schedule, earlier);
    if (earlier)
        follow(schedule, life, earlier->exit);
    if (schedule->keeps_recorded_order) {
        for (unsigned core = 1; core < schedule->core_limit; core++)
            if (schedule->residents[core] < schedule->residents[life->core])
                life->core = core;
        schedule->residents[life->core]++;
    }
    return life;
}

/* A thread whose creation the trace lacks starts where it is first seen. */
static Life *living(Schedule *schedule, uint32_t number)
{
    Life *life = life_of(schedule, number);
    return life && !life->has_ended ? life : begin_life(schedule, number, schedule->latest);
}

static void take(Stage *stage, const Run *run)
{
    Schedule *schedule = (Schedule *)stage;
    Life *life = schedule->latest = living(schedule, run->thread);
    life->has_just_joined = false;
    if (life->thread)
        schedule->is_holding = cores_add(schedule->cores, life->thread, run);
    else
        mixer_pass(schedule->mixer, life->core, run);
}

static void note_join(Schedule *schedule, Life *life, const Life *joined)
{
    life->has_just_joined = true;
    if (joined)
        follow(schedule, life,
               joined->has_ended ? joined->exit : cores_signal(schedule->cores, joined->thread));
}

static void note_wake(Schedule *schedule, const Life *life, uint64_t address)
{
    Futex *futex = g_new(Futex, 1);
    *futex = (Futex){address, cores_signal(schedule->cores, life->thread)};
    g_hash_table_add(schedule->futexes, futex);
}

/* Where no thread gave a wake-up, the kernel did, at an exit. A join tells which exit. */
static void note_woken(Schedule *schedule, const Life *life, uint64_t address)
{
    const Futex *futex = g_hash_table_lookup(schedule->futexes, &address);
    if (!life->has_just_joined)
        follow(schedule, life, futex ? futex->latest_wake : schedule->latest_exit);
}

static void note_mark(Schedule *schedule, const Milestone *mark)
{
    const Life *life = life_of(schedule, mark->thread);
    if (!life || life->has_ended)
        life = schedule->latest;
    if (life && life->thread && !life->has_ended)
        cores_mark(schedule->cores, life->thread, mark);
    else
        mixer_note(schedule->mixer, mark);
}

static void note(Stage *stage, const Milestone *milestone)
{
    Schedule *schedule = (Schedule *)stage;
    uint32_t number = milestone->thread;
    if (milestone->kind == MILESTONE_CREATE) {
        begin_life(schedule, milestone->other,
                   number ? living(schedule, number) : schedule->latest);
    } else if (milestone->kind == MILESTONE_EXIT) {
        end_life(schedule, life_of(schedule, number));
    } else if (milestone->kind == MILESTONE_MARK) {
        note_mark(schedule, milestone);
    } else if (!schedule->keeps_recorded_order) {
        Life *life = living(schedule, number);
        if (milestone->kind == MILESTONE_JOIN)
            note_join(schedule, life, life_of(schedule, milestone->other));
        else if (milestone->kind == MILESTONE_WAKE)
            note_wake(schedule, life, milestone->other);
        else
            note_woken(schedule, life, milestone->other);
    }
}

static void meet(Stage *stage, const Owners *owners)
{
    mixer_flush(((Schedule *)stage)->mixer);
    stage_meet(((Schedule *)stage)->next, owners);
}

static void finish(Stage *stage)
{
    Schedule *schedule = (Schedule *)stage;
    for (unsigned i = 0; i < schedule->lives->len; i++)
        end_life(schedule, schedule->lives->pdata[i]);
    mixer_flush(schedule->mixer);
    stage_finish(schedule->next);
}

Schedule *schedule_new(const ScheduleOptions *options, Stage *next)
{
    unsigned cores = options->cores ? options->cores : MAX_CORES;
    Schedule *schedule = g_new(Schedule, 1);
    Mixer *mixer = mixer_new(next);
    *schedule = (Schedule){
        .stage = {.meet = next->meet ? meet : NULL, .take = take, .note = note, .finish = finish},
        .next = next,
        .mixer = mixer,
        .cores = cores_new(cores, options->quantum, &schedule->repeats, mixer),
        .repeats = code_repeats_for(options->code_line, options->code_sets),
        .core_limit = cores,
        .keeps_recorded_order = options->keeps_recorded_order,
        .lives = g_ptr_array_new_with_free_func(g_free),
        .numbers = g_hash_table_new(NULL, NULL),
        .futexes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    if (!schedule)
        return;
    cores_free(schedule->cores);
    mixer_free(schedule->mixer);
    g_free(schedule->repeats.counts);
    g_ptr_array_unref(schedule->lives);
    g_hash_table_unref(schedule->numbers);
    g_hash_table_unref(schedule->futexes);
    g_free(schedule);
}

Stage *schedule_stage(Schedule *schedule)
{
    return &schedule->stage;
}

const _Atomic bool *schedule_is_light(const Schedule *schedule)
{
    return &schedule->is_holding;
}

bool schedule_check(const Schedule *schedule, GError **error)
{
    return cores_check(schedule->cores, error);
}

void schedule_add_repeats(const Schedule *schedule, uint64_t *repeats, uint32_t owner_count)
{
    for (uint32_t owner = 0; owner < MIN(owner_count, schedule->repeats.owner_room); owner++)
        repeats[owner] += schedule->repeats.counts[owner];
}

unsigned schedule_threads(const Schedule *schedule)
{
    return schedule->lives->len;
}

unsigned schedule_cores(const Schedule *schedule)
{
    return schedule->mixer->run.core_count;
}
