/* The schedule against a plain scheduler that has every thread's whole history in memory. */
#include "analysis/schedule.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include "analysis/cores.h"
#include "unit.h"

enum {
    MOST_THREADS = 100,
    FUTEXES = 3,
    NONE = -1
};

/* A reference, or else a milestone. */
typedef struct {
    Reference reference;
    uint64_t offset;
    Milestone milestone;
    int cause; /* the item that a JOIN or WOKEN follows */
    bool is_done;
} Item;

typedef struct {
    GRand *random;
    GArray *items; /* in the recorded order */
    unsigned threads;
    bool has_fetches;
    bool has_offsets;
    ScheduleOptions options;
    uint64_t *repeats; /* by owner, if the options allow any */
} History;

typedef struct {
    Stage stage;
    GArray *items;
    const Reference *latest_references;
    uint32_t core_count;
    bool has_finished;
} Sink;

static bool is_reference(const Item *item)
{
    return item->reference.size;
}

static Item *item_at(const GArray *items, int index)
{
    return &g_array_index(items, Item, index);
}

static void sink_take(Stage *stage, const Run *run)
{
    Sink *sink = (Sink *)stage;
    assert_in_range(run->count, 1, MAX_RUN);
    assert_true(run->core_count >= sink->core_count);
    sink->core_count = run->core_count;
    sink->latest_references = run->references;
    for (size_t i = 0; i < run->count; i++) {
        Item item = {.reference = run->references[i], .offset = run->offsets ? run->offsets[i] : 0};
        assert_true(item.reference.core < run->core_count);
        assert_true(item.reference.owner < run->owner_count);
        g_array_append_val(sink->items, item);
    }
}

static void sink_note(Stage *stage, const Milestone *milestone)
{
    assert_int_equal(milestone->kind, MILESTONE_MARK);
    g_array_append_vals(((Sink *)stage)->items, &(Item){.milestone = *milestone}, 1);
}

static void sink_finish(Stage *stage)
{
    ((Sink *)stage)->has_finished = true;
}

static Sink new_sink(void)
{
    return (Sink){.stage = {.take = sink_take, .note = sink_note, .finish = sink_finish},
                  .items = g_array_new(false, false, sizeof(Item))};
}

/* The owner tells the thread. */
static void add_references(History *history, uint32_t thread, unsigned count)
{
    GRand *random = history->random;
    for (unsigned i = 0; i < count; i++) {
        unsigned site = random_below(random, 8);
        bool is_fetch = history->has_fetches && (i == 0 || site < 3);
        uint64_t address = site % 2 ? random_magnitude(random) : 8ULL * history->items->len;
        unsigned longest = i % 16 == 1 ? UINT8_MAX : 20;
        Item item = {.reference = {.address = address,
                                   .owner = thread + (site * MOST_THREADS),
                                   .size = 1 << site,
                                   .kind = is_fetch ? REFERENCE_FETCH : site % 3,
                                   .count = is_fetch ? 1 + random_below(random, longest) : 1},
                     .offset = history->has_offsets ? random_magnitude(random) : 0,
                     .milestone.thread = thread};
        g_array_append_val(history->items, item);
    }
}

static int add_milestone(History *history, MilestoneKind kind, uint32_t thread, uint64_t other,
                         int cause)
{
    Item item = {.milestone = {kind, thread, other, "mark"}, .cause = cause};
    return (int)g_array_append_val(history->items, item)->len - 1;
}

static History new_history(unsigned seed)
{
    GRand *random = g_rand_new_with_seed(seed);
    History history = {.random = random, .items = g_array_new(false, false, sizeof(Item))};
    history.has_fetches = g_rand_boolean(random);
    history.has_offsets = g_rand_boolean(random);
    history.options.cores = random_below(random, 5);
    history.options.quantum = 1 + random_below(random, seed % 7 < 5 ? 300 : 30000);
    return history;
}

static void history_deinit(History *history)
{
    g_rand_free(history->random);
    g_array_unref(history->items);
}

/* What a program could do. Threads are numbered from 1. */
static void invent_program(History *history, unsigned steps, unsigned longest_slice)
{
    GRand *random = history->random;
    int exits[MOST_THREADS] = {0}, wakes[FUTEXES] = {0};
    add_milestone(history, MILESTONE_CREATE, 0, history->threads = 1, NONE);
    for (unsigned step = 0; step < steps; step++) {
        uint32_t thread = 1 + random_below(random, history->threads);
        uint32_t other = 1 + random_below(random, history->threads);
        unsigned futex = random_below(random, FUTEXES), action = random_below(random, 8);
        if (exits[thread])
            continue;
        add_references(history, thread, 1 + random_below(random, longest_slice));
        if (action < 2 && history->threads + 1 < MOST_THREADS)
            add_milestone(history, MILESTONE_CREATE, thread, ++history->threads, NONE);
        else if (action == 2 && (thread > 1 || step > steps / 2))
            exits[thread] = add_milestone(history, MILESTONE_EXIT, thread, 0, NONE);
        else if (action == 3 && exits[other])
            add_milestone(history, MILESTONE_JOIN, thread, other, exits[other]);
        else if (action == 4)
            wakes[futex] = add_milestone(history, MILESTONE_WAKE, thread, futex, NONE);
        else if (action == 5 && wakes[futex] &&
                 item_at(history->items, wakes[futex])->milestone.thread != thread)
            add_milestone(history, MILESTONE_WOKEN, thread, futex, wakes[futex]);
        else if (action == 6)
            add_milestone(history, MILESTONE_MARK, thread, 0, NONE);
        if (action == 3)
            add_references(history, thread, 1);
    }
    for (uint32_t thread = 1; thread <= history->threads; thread++)
        if (!exits[thread])
            add_milestone(history, MILESTONE_EXIT, thread, 0, NONE);
}

/* In runs of random lengths. */
static void feed(const History *history, Stage *stage)
{
    static Reference references[MAX_RUN];
    static uint64_t offsets[MAX_RUN];
    const Item *item = item_at(history->items, 0), *end = item + history->items->len;
    while (item < end) {
        if (!is_reference(item)) {
            stage_note(stage, &item++->milestone);
            continue;
        }
        Run run = {.references = references,
                   .offsets = history->has_offsets ? offsets : NULL,
                   .thread = item->milestone.thread,
                   .owner_count = 8 * MOST_THREADS,
                   .core_count = 1};
        size_t most = MAX_RUN >> random_below(history->random, 14);
        for (; run.count < most && item < end && is_reference(item) &&
               item->milestone.thread == run.thread;
             item++, run.count++) {
            references[run.count] = item->reference;
            offsets[run.count] = item->offset;
        }
        stage->take(stage, &run);
    }
}

static GArray *scheduled(const History *history)
{
    Sink sink = new_sink();
    Schedule *schedule = schedule_new(&history->options, &sink.stage);
    feed(history, schedule_stage(schedule));
    stage_finish(schedule_stage(schedule));
    assert_true(sink.has_finished);
    assert_true(schedule_check(schedule, NULL));
    assert_in_range(schedule_cores(schedule), sink.core_count,
                    history->options.cores ? history->options.cores : MAX_CORES);
    if (history->threads)
        assert_int_equal(schedule_threads(schedule), history->threads);
    if (history->repeats)
        schedule_add_repeats(schedule, history->repeats, 8 * MOST_THREADS);
    schedule_free(schedule);
    return sink.items;
}

typedef struct {
    GQueue items;
    int core; /* NONE before its start and after its exit */
    int64_t credit;
    uint64_t crowded;
    const Item *awaited;
} PlainThread;

typedef struct {
    const History *history;
    int cores;
    PlainThread threads[MOST_THREADS];
    PlainThread *running[MAX_CORES];
    GQueue ready;
    GQueue blocked;
    GArray *out;
} Plain;

static void plain_put(Plain *plain, int core, PlainThread *thread)
{
    plain->running[core] = thread;
    if (thread) {
        thread->core = core;
        thread->crowded = 0;
    }
}

static void plain_wake(Plain *plain, PlainThread *thread)
{
    int best = NONE, fewest = MOST_THREADS;
    for (int core = 0; core < plain->cores; core++) {
        int residents = 0;
        for (int other = 0; other < MOST_THREADS; other++)
            residents += plain->threads[other].core == core;
        if (core == thread->core)
            residents = -1;
        if (!plain->running[core] && residents < fewest) {
            best = core;
            fewest = residents;
        }
    }
    if (best == NONE)
        g_queue_push_tail(&plain->ready, thread);
    else
        plain_put(plain, best, thread);
}

static void plain_milestone(Plain *plain, PlainThread *thread, Item *item)
{
    int core = thread->core;
    item->is_done = true;
    if (item->milestone.kind == MILESTONE_CREATE) {
        plain_wake(plain, &plain->threads[item->milestone.other]);
    } else if (item->milestone.kind == MILESTONE_MARK) {
        g_array_append_val(plain->out, *item);
    } else if (item->milestone.kind == MILESTONE_EXIT) {
        thread->core = NONE;
        plain_put(plain, core, g_queue_pop_head(&plain->ready));
    } else if (item->cause != NONE && !item_at(plain->history->items, item->cause)->is_done) {
        thread->awaited = item_at(plain->history->items, item->cause);
        g_queue_push_tail(&plain->blocked, thread);
        plain_put(plain, core, g_queue_pop_head(&plain->ready));
    }
    for (unsigned left = plain->blocked.length; left; left--) {
        PlainThread *waiter = g_queue_pop_head(&plain->blocked);
        if (waiter->awaited == item)
            plain_wake(plain, waiter);
        else
            g_queue_push_tail(&plain->blocked, waiter);
    }
}

static void plain_turn(Plain *plain, int core)
{
    PlainThread *thread = plain->running[core];
    thread->credit += TURN_TICKS;
    for (;;) {
        Item *item = g_queue_peek_head(&thread->items);
        if (!is_reference(item)) {
            thread->credit = 0;
            plain_milestone(plain, thread, g_queue_pop_head(&thread->items));
            break;
        }
        if (!plain->history->has_fetches || item->reference.kind == REFERENCE_FETCH) {
            if (thread->credit <= 0)
                break;
            thread->credit -= item->reference.count;
        }
        item->reference.core = core;
        g_array_append_vals(plain->out, g_queue_pop_head(&thread->items), 1);
    }
    if (plain->running[core] != thread || !plain->ready.length)
        return;
    thread->crowded += TURN_TICKS;
    if (thread->crowded >= plain->history->options.quantum) {
        g_queue_push_tail(&plain->ready, thread);
        plain_put(plain, core, g_queue_pop_head(&plain->ready));
    }
}

static GArray *plainly_scheduled(const History *history)
{
    Plain plain = {.history = history,
                   .cores = history->options.cores ? (int)history->options.cores : MAX_CORES,
                   .out = g_array_new(false, false, sizeof(Item))};
    for (int thread = 0; thread < MOST_THREADS; thread++)
        plain.threads[thread].core = NONE;
    for (int i = 1; i < (int)history->items->len; i++) {
        Item *item = item_at(history->items, i);
        g_queue_push_tail(&plain.threads[item->milestone.thread].items, item);
    }
    plain_wake(&plain, &plain.threads[1]);
    for (int core = 0, idle = 0; idle < plain.cores; core = (core + 1) % plain.cores) {
        idle = plain.running[core] ? 0 : idle + 1;
        if (plain.running[core])
            plain_turn(&plain, core);
    }
    return plain.out;
}

static void assert_same_items(const GArray *actual, const GArray *expected)
{
    assert_int_equal(actual->len, expected->len);
    for (int i = 0; i < (int)expected->len; i++) {
        assert_memory_equal(&item_at(actual, i)->reference, &item_at(expected, i)->reference,
                            sizeof(Reference));
        assert_int_equal(item_at(actual, i)->offset, item_at(expected, i)->offset);
    }
}

static void equals_the_plain_scheduler(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 300; seed++) {
        History history = new_history(seed);
        if (seed % 30 == 0)
            invent_program(&history, 30, 20000); /* reaches the file */
        else
            invent_program(&history, seed % 10 == 1 ? 600 : 60, 60);
        g_autoptr(GArray) actual = scheduled(&history);
        g_autoptr(GArray) expected = plainly_scheduled(&history);
        assert_same_items(actual, expected);
        history_deinit(&history);
    }
}

enum {
    CODE_LINE = 16,
    CODE_SETS = 6
};

/* Runs the fetches through an LRU cache of two ways on each core. Returns all but those that hit,
 * whose instructions it adds to `hits`. */
static GArray *without_code_hits(const GArray *items, uint64_t *hits)
{
    uint64_t tags[MAX_CORES][CODE_SETS][2] = {0};
    GArray *rest = g_array_new(false, false, sizeof(Item));
    for (int i = 0; i < (int)items->len; i++) {
        const Reference *fetch = &item_at(items, i)->reference;
        bool is_fetch = fetch->kind == REFERENCE_FETCH, is_hit = is_fetch;
        for (uint64_t line = fetch->address / CODE_LINE;
             is_fetch && line * CODE_LINE < fetch->address + fetch->size; line++) {
            uint64_t *ways = tags[fetch->core][line % CODE_SETS];
            is_hit &= ways[0] == line + 1 || ways[1] == line + 1;
            if (ways[0] != line + 1)
                ways[1] = ways[0];
            ways[0] = line + 1;
        }
        if (is_hit)
            hits[fetch->owner] += fetch->count;
        else
            g_array_append_vals(rest, item_at(items, i), 1);
    }
    return rest;
}

static void fetches_that_are_left_out_change_no_count(void **state)
{
    (void)state;
    unsigned left_out = 0;
    for (unsigned seed = 0; seed < 100; seed++) {
        uint64_t hits[8 * MOST_THREADS] = {0}, expected_hits[8 * MOST_THREADS] = {0};
        History history = new_history(seed);
        history.has_fetches = true;
        history.has_offsets = false;
        history.options.code_line = CODE_LINE;
        history.options.code_sets = CODE_SETS;
        history.repeats = hits;
        invent_program(&history, 60, seed % 20 ? 60 : 3000);
        for (int i = 0; i < (int)history.items->len; i++) {
            Reference *fetch = &item_at(history.items, i)->reference;
            if (fetch->kind == REFERENCE_FETCH) {
                fetch->address = random_below(history.random, seed % 2 ? 48 : 320);
                fetch->size = 1 + random_below(history.random, seed % 3 ? 8 : 40);
            }
        }
        g_autoptr(GArray) fewer = scheduled(&history);
        g_autoptr(GArray) all = plainly_scheduled(&history);
        g_autoptr(GArray) actual = without_code_hits(fewer, hits);
        g_autoptr(GArray) expected = without_code_hits(all, expected_hits);
        assert_same_items(actual, expected);
        assert_memory_equal(hits, expected_hits, sizeof hits);
        left_out += all->len - fewer->len;
        history_deinit(&history);
    }
    assert_true(left_out > 1000);
}

/* Without cores. NONE stands for all threads. */
static GArray *references_of(const GArray *items, int thread)
{
    GArray *chosen = g_array_new(false, false, sizeof(Item));
    for (int i = 0; i < (int)items->len; i++) {
        Item item = *item_at(items, i);
        item.reference.core = 0;
        if (is_reference(&item) &&
            (thread == NONE || (int)item.reference.owner % MOST_THREADS == thread))
            g_array_append_val(chosen, item);
    }
    return chosen;
}

static void any_events_lose_and_reorder_nothing(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 400; seed++) {
        History history = new_history(seed);
        history.options.keeps_recorded_order = seed % 4 == 0;
        unsigned marks = 0;
        for (unsigned step = 0; step < 50; step++) {
            MilestoneKind kind = random_below(history.random, MILESTONE_MARK + 1);
            uint32_t thread = random_below(history.random, 5);
            add_milestone(&history, kind, thread, random_below(history.random, 5), NONE);
            marks += kind == MILESTONE_MARK;
            thread = random_below(history.random, 5);
            add_references(&history, thread, random_below(history.random, 2) * step);
        }
        g_autoptr(GArray) items = scheduled(&history);
        assert_int_equal(items->len, history.items->len - 50 + marks);
        for (int thread = history.options.keeps_recorded_order ? NONE : 0; thread < 5; thread++) {
            g_autoptr(GArray) actual = references_of(items, thread);
            g_autoptr(GArray) expected = references_of(history.items, thread);
            assert_same_items(actual, expected);
        }
        history_deinit(&history);
    }
}

static void a_lone_thread_is_not_copied(void **state)
{
    (void)state;
    Sink sink = new_sink();
    Schedule *schedule = schedule_new(&(ScheduleOptions){.quantum = 1}, &sink.stage);
    Stage *stage = schedule_stage(schedule);
    Reference reference = {.size = 1, .count = 1};
    Run run = {.references = &reference, .count = 1, .thread = 1, .owner_count = 1};
    stage->take(stage, &run);
    assert_ptr_equal(sink.latest_references, &reference);

    stage_note(stage, &(Milestone){MILESTONE_CREATE, 1, 2, NULL});
    stage->take(stage, &run);
    stage_note(stage, &(Milestone){MILESTONE_EXIT, 2, 0, NULL});
    stage->take(stage, &run);
    assert_int_equal(sink.items->len, 3);
    assert_ptr_equal(sink.latest_references, &reference);
    schedule_free(schedule);
    g_array_unref(sink.items);
}

/* The first thread is silent, so all of the second is held. */
static History long_wait(void)
{
    History history = new_history(1);
    history.options.cores = 0;
    history.has_offsets = true;
    add_milestone(&history, MILESTONE_CREATE, 1, 2, NONE);
    add_references(&history, 2, 500000);
    return history;
}

static uint64_t bytes_in_unlinked_files(void)
{
    uint64_t bytes = 0;
    struct stat file;
    for (int descriptor = 3; descriptor < 256; descriptor++)
        if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink == 0)
            bytes += file.st_blocks * 512ULL;
    return bytes;
}

static void held_space_is_given_back(void **state)
{
    (void)state;
    History history = long_wait();
    Sink sink = new_sink();
    uint64_t before = bytes_in_unlinked_files();
    Schedule *schedule = schedule_new(&history.options, &sink.stage);
    feed(&history, schedule_stage(schedule));
    uint64_t held = bytes_in_unlinked_files() - before;
    assert_true(held > history.items->len); /* random offsets take at least a byte each */
    stage_finish(schedule_stage(schedule));
    assert_true(bytes_in_unlinked_files() - before < held / 2);
    schedule_free(schedule);
    g_array_unref(sink.items);
    history_deinit(&history);
}

static void a_full_disk_is_an_error(void **state)
{
    (void)state;
    History history = long_wait();
    Sink sink = new_sink();
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, usual.rlim_max});
    Schedule *schedule = schedule_new(&history.options, &sink.stage);
    feed(&history, schedule_stage(schedule));
    stage_finish(schedule_stage(schedule));
    setrlimit(RLIMIT_FSIZE, &usual);

    g_autoptr(GError) error = NULL;
    assert_false(schedule_check(schedule, &error));
    assert_non_null(strstr(error->message, "File too large; set TMPDIR"));
    schedule_free(schedule);
    g_array_unref(sink.items);
    history_deinit(&history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_plain_scheduler),
        cmocka_unit_test(fetches_that_are_left_out_change_no_count),
        cmocka_unit_test(any_events_lose_and_reorder_nothing),
        cmocka_unit_test(a_lone_thread_is_not_copied),
        cmocka_unit_test(held_space_is_given_back),
        cmocka_unit_test(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
