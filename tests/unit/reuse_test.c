/* Reuse distances, curves and working sets against a stack that is a plain array. */
#include "analysis/reuse.h"
#include "unit.h"

enum {
    THREADS = 3,
    KINDS = REFERENCE_FETCH + 1,
    OWNERS = THREADS * KINDS,
    MOST_LINES = 1 << 16
};

/* The latest line is the last. */
static uint32_t plain_touch(GArray *stack, uint64_t line)
{
    uint32_t distance = FIRST_TOUCH;
    for (uint32_t at = stack->len; at-- && distance == FIRST_TOUCH;)
        if (g_array_index(stack, uint64_t, at) == line) {
            distance = stack->len - 1 - at;
            g_array_remove_index(stack, at);
        }
    g_array_append_val(stack, line);
    return distance;
}

/* Mostly one of a few hot places; else anywhere in the span, or on along a sweep. */
static uint64_t random_place(GRand *random, uint32_t span, uint64_t *sweep)
{
    switch (random_below(random, 4)) {
    case 0:
        return random_below(random, span);
    case 1:
        return ++*sweep % span;
    default:
        return random_below(random, 1U << random_below(random, 6)) % span;
    }
}

typedef struct {
    uint32_t thread;
    uint32_t distance;
    uint64_t first_line;
    uint64_t last_line;
} Measured;

static void add_plain(GArray *accesses, GArray *stack, const Reference *reference, uint32_t line)
{
    if (reference->kind == REFERENCE_FETCH)
        return;
    Measured access = {reference->owner / KINDS + 1, 0, reference->address / line,
                       (reference->address + reference->size - 1) / line};
    for (uint64_t at = access.first_line; at <= access.last_line; at++) {
        uint32_t distance = plain_touch(stack, at);
        access.distance = MAX(access.distance, distance);
    }
    g_array_append_val(accesses, access);
}

typedef struct {
    uint32_t span;   /* of places */
    uint64_t stride; /* from one to the next, in lines */
    unsigned runs;
} Shape;

/* Returns the data accesses. */
static GArray *feed(GRand *random, Stage *stage, uint32_t line, const Shape *shape)
{
    GArray *accesses = g_array_new(FALSE, FALSE, sizeof(Measured));
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    uint64_t sweep = 0;
    for (unsigned runs = shape->runs; runs--;) {
        Reference references[2000];
        size_t count = 1 + random_below(random, G_N_ELEMENTS(references));
        for (Reference *at = references; at < references + count; at++) {
            uint32_t owner = random_below(random, OWNERS);
            uint64_t address = random_place(random, shape->span, &sweep) * shape->stride * line +
                               random_below(random, line);
            uint16_t size = 1 + random_below(random, random_below(random, 2000) ? 16 : 1200);
            *at = (Reference){address, owner, size, owner % KINDS, 0, 1};
            add_plain(accesses, stack, at, line);
        }
        stage->take(stage, &(Run){.references = references, .count = count});
    }
    stage_finish(stage);
    return accesses;
}

/* Of one thread, or of all for 0. */
static void check_curve(ReuseCurve *curve, const GArray *accesses, uint32_t thread,
                        unsigned precision)
{
    uint64_t counts[MOST_LINES] = {0};
    uint64_t misses = 0;
    for (unsigned i = 0; i < accesses->len; i++) {
        const Measured *access = &g_array_index(accesses, Measured, i);
        if (thread && thread != access->thread)
            continue;
        misses++;
        if (access->distance != FIRST_TOUCH)
            counts[access->distance]++;
    }
    assert_int_equal(curve->accesses, misses);
    for (uint64_t lines = 1; lines <= MOST_LINES && misses > curve->first_touches; lines++) {
        misses -= counts[lines - 1];
        if (precision_for(lines) <= precision)
            assert_int_equal(reuse_curve_misses(curve, lines), misses);
    }
    assert_int_equal(curve->first_touches, misses);
    reuse_curve_free(curve);
}

static void check_windows(const GArray *windows, const GArray *accesses,
                          const ReuseOptions *options)
{
    uint64_t length = options->window;
    while (accesses->len > length * options->most_windows)
        length *= 2;
    assert_int_equal(windows->len, (accesses->len + length - 1) / length);
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < windows->len; i++) {
        const ReuseWindow *window = &g_array_index(windows, ReuseWindow, i);
        g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
        assert_int_equal(window->end, MIN((i + 1) * length, accesses->len));
        for (uint64_t at = i * length; at < window->end; at++) {
            const Measured *access = &g_array_index(accesses, Measured, at);
            for (uint64_t line = access->first_line; line <= access->last_line; line++) {
                g_hash_table_add(lines, GSIZE_TO_POINTER(line));
                g_hash_table_add(all, GSIZE_TO_POINTER(line));
            }
        }
        assert_int_equal(window->lines, g_hash_table_size(lines));
        assert_int_equal(window->footprint, g_hash_table_size(all));
    }
}

static void meet_owners(Stage *stage)
{
    static Owner rows[OWNERS];
    static Step step;
    static Instruction instruction;
    static Field field;
    static GArray fields = {(char *)&field, 1};
    static Tables tables = {.steps.rows = &step, .instructions.rows = &instruction};
    static Owners owners = {.tables = &tables, .rows = rows, .count = OWNERS, .fields = &fields};
    for (uint32_t i = 0; i < OWNERS; i++)
        rows[i] = (Owner){.thread = i / KINDS + 1, .kind = i % KINDS};
    stage_meet(stage, &owners);
}

static void check_stage(GRand *random, const Shape *shape)
{
    static const uint32_t lines[] = {1, 8, 48, 64, 4096};
    ReuseOptions options = {lines[random_below(random, G_N_ELEMENTS(lines))], BY_THREAD,
                            1 + random_below(random, FULL_PRECISION) /
                                    (1 + random_below(random, 6)),
                            1 + random_below(random, 20), 1 + random_below(random, 50)};
    g_autoptr(Reuse) behind = reuse_new(&options, NULL);
    g_autoptr(Reuse) reuse = reuse_new(&options, reuse_stage(behind));
    meet_owners(reuse_stage(reuse));
    g_autoptr(GArray) accesses = feed(random, reuse_stage(reuse), options.line, shape);
    check_curve(reuse_total_curve(reuse), accesses, 0, options.precision);
    assert_int_equal(reuse_group_count(reuse), THREADS);
    for (uint32_t group = 0; group < THREADS; group++)
        check_curve(reuse_group_curve(reuse, group), accesses,
                    reuse_group(reuse, group)->name[0] - '0', options.precision);
    check_windows(reuse_windows(behind), accesses, &options);
}

static void equals_a_plain_stack(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t span = 1; span < 400; span += 1 + span / 20)
        check_stage(random, &(Shape){span, 1, random_below(random, 12)});
    check_stage(random, &(Shape){300, 1, 200});
    check_stage(random, &(Shape){3000, 1, 200});
    check_stage(random, &(Shape){5000, UINT64_C(1) << 30, 60});
    /* Lines that are a Fibonacci number apart have much the same hash. */
    for (uint32_t span = 10; span < 60; span += 7)
        check_stage(random, &(Shape){span, 46368, 10});
    (void)state;
}

/* Going on in a circle over n lines gives the distance n - 1. Turning back gives 0 to n - 1. */
static void counts_far_distances(void **state)
{
    const uint64_t span = 300000;
    g_autoptr(Reuse) reuse = reuse_new(&(ReuseOptions){64, BY_TOTAL, FULL_PRECISION, 1, 1}, NULL);
    Stage *stage = reuse_stage(reuse);
    meet_owners(stage);
    for (unsigned pass = 0; pass < 12; pass++)
        for (uint64_t i = 0; i < span; i++) {
            Reference reference = {.address = 64 * (pass & 2 ? span - 1 - i : i), .size = 1};
            stage->take(stage, &(Run){.references = &reference, .count = 1});
        }
    stage_finish(stage);
    g_autoptr(ReuseCurve) curve = reuse_total_curve(reuse);
    for (uint64_t lines = 1; lines < span; lines++)
        assert_int_equal(reuse_curve_misses(curve, lines), 7 * span + 5 * (span - lines));
    assert_int_equal(reuse_curve_misses(curve, span), span);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equals_a_plain_stack),
                                       cmocka_unit_test(counts_far_distances)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
