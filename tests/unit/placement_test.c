/* Random programs under random placements, and random edits of a source file. */
#include "analysis/diff/changes.h"
#include "analysis/placement/placement.h"
#include "cache/hierarchy.h"
#include "unit.h"

enum {
    OBJECTS = 40,
    ACCESSES = 4000,
    PLACEMENTS = 4,
    STACK_END = 0x7000000
};

/* Owner n reads object n, and owner OBJECTS + n writes it. Object 0 is on the stack. */
typedef struct {
    Source source;
    Owners owners;
    Owner rows[2 * OBJECTS];
    Extent objects[OBJECTS];
    uint64_t alignments[OBJECTS];
    Reference references[ACCESSES];
    uint64_t offsets[ACCESSES];
    Run run;
} Scene;

static void lay_out(Scene *scene, GRand *random)
{
    Tables *tables = tables_new();
    scene->source = (Source){.tables = tables, .facts.main_stack = {STACK_END / 2, STACK_END}};
    scene->owners = (Owners){&scene->source, tables, .rows = scene->rows, .count = 2 * OBJECTS};
    uint64_t end = 0x10000;
    for (unsigned i = 0; i < OBJECTS; i++) {
        bool is_large = random_below(random, 3) == 0;
        uint64_t size =
            (is_large ? LARGE_OBJECT : 32) + random_below(random, is_large ? 5000 : 100);
        uint64_t alignment = scene->alignments[i] = 8 << random_below(random, is_large ? 10 : 4);
        uint64_t start = i ? (end + alignment - 1) & -alignment : STACK_END - (1 << 20);
        scene->objects[i] = (Extent){start, start + size};
        end = i ? start + size : end;
        char segment = (char)(!i ? 'S' : i < OBJECTS / 2 ? 'G' : 'H');
        uint32_t variable = tables_add_variables(tables, &(Variable){.size = size});
        scene->rows[i] = scene->rows[OBJECTS + i] =
            (Owner){.variable = variable, .segment = segment};
    }
}

/* Each object is first touched at its end. Most accesses are near the one before. */
static void make_accesses(Scene *scene, GRand *random, unsigned cores)
{
    for (unsigned i = 0, object = 0, offset = 0; i < ACCESSES; i++) {
        if (i < OBJECTS || random_below(random, 3) == 0)
            object = i < OBJECTS ? i : (i / 200 * 2 + random_below(random, 5)) % OBJECTS;
        Extent bytes = scene->objects[object];
        unsigned size = 1 << random_below(random, 6), last = bytes.end - bytes.start - size;
        offset = i < OBJECTS ? last : (offset + random_below(random, 12)) % (last + 1);
        bool writes = random_below(random, 3) == 0;
        scene->offsets[i] = offset;
        scene->references[i] = (Reference){bytes.start + offset,
                                           writes * OBJECTS + object,
                                           size,
                                           writes,
                                           random_below(random, cores),
                                           1};
    }
    scene->run =
        (Run){scene->references, scene->offsets, NULL, ACCESSES, 0, 2 * OBJECTS, cores, false};
}

static void feed(const Scene *scene, Stage *stage)
{
    stage_meet(stage, &scene->owners);
    stage->take(stage, &scene->run);
    stage_finish(stage);
}

static uint64_t shift_of(const Scene *scene, const Pieces *pieces, const uint64_t *placement,
                         unsigned object)
{
    return placement[object ? pieces_find(pieces, scene->objects[object].start) : STACK_PIECE];
}

static void check_legal(const Scene *scene, const Pieces *pieces, const uint64_t *placement)
{
    assert_int_equal(placement[STACK_PIECE] % 16, 0);
    for (uint64_t i = 1, end = 0; i < OBJECTS; i++) {
        uint64_t shift = shift_of(scene, pieces, placement, i);
        assert_int_equal((scene->objects[i].start + shift) % scene->alignments[i], 0);
        assert_true(scene->objects[i].start + shift >= end);
        end = scene->objects[i].end + shift;
    }
}

static void check_misses(const Scene *scene, const Pieces *pieces, const HierarchyConfig *config,
                         const GPtrArray *placements, unsigned cache)
{
    g_autoptr(Replays) replays = replays_new(config, cache, pieces, placements);
    feed(scene, replays_stage(replays));
    for (unsigned n = 0; n < placements->len; n++) {
        Hierarchy *plain = hierarchy_new(config, 0);
        hierarchy_reserve(plain, 2 * OBJECTS, scene->run.core_count);
        for (unsigned i = 0; i < ACCESSES; i++) {
            Reference moved = scene->references[i];
            moved.address += shift_of(scene, pieces, placements->pdata[n], moved.owner % OBJECTS);
            hierarchy_run(plain, &moved, 1, NULL);
        }
        for (uint32_t owner = 0; owner < 2 * OBJECTS; owner++)
            assert_int_equal(replays_misses(replays, n, owner),
                             hierarchy_counts(plain, cache, owner).misses);
        hierarchy_free(plain);
    }
}

static HierarchyConfig random_caches(GRand *random)
{
    HierarchyConfig config = {.count = 2, .seed = g_rand_int(random)};
    for (unsigned i = 0; i < config.count; i++) {
        uint32_t line = 16 << random_below(random, 4), ways = 1 + random_below(random, 4);
        uint64_t sets = (uint64_t)(1 + random_below(random, 12)) << 2 * i;
        config.caches[i] = (CacheConfig){.level = i + 1,
                                         .holds = i ? HOLDS_BOTH : HOLDS_DATA,
                                         .size = sets * ways * line,
                                         .ways = ways,
                                         .line = line,
                                         .sub_block = line,
                                         .replacement = random_below(random, 2) *
                                                        random_below(random, REPLACE_RANDOM + 1),
                                         .writes_through = random_below(random, 8) == 0,
                                         .skips_write_allocation = random_below(random, 8) == 0,
                                         .inclusion = i && random_below(random, 8) == 0,
                                         .is_shared = i};
    }
    return config;
}

static void placements_are_legal_and_count_as_a_plain_replay(void **state G_GNUC_UNUSED)
{
    g_autofree Scene *scene = g_new(Scene, 1);
    for (unsigned seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        lay_out(scene, random);
        make_accesses(scene, random, seed % 3 ? 1 : 3);
        PieceSurvey *survey = piece_survey_new();
        feed(scene, piece_survey_stage(survey));
        g_autoptr(Pieces) pieces = piece_survey_conclude(survey, &scene->owners);
        HierarchyConfig config = random_caches(random);
        g_auto(Placer) placer = placer_new(pieces, &config, seed % 2);
        g_autoptr(GPtrArray) placements = g_ptr_array_new_with_free_func(g_free);
        for (unsigned n = 0; n < PLACEMENTS; n++) {
            g_ptr_array_add(placements, placement_at_random(&placer));
            check_legal(scene, pieces, placements->pdata[n]);
        }
        check_misses(scene, pieces, &config, placements, seed % 2);
        tables_free(scene->source.tables);
    }
}

/* Of 32 fair coins, at most 9 show heads with probability 0.010, and at most 10 with 0.0251. */
static void the_interval_of_32_runs_from_the_10th_to_the_23rd(void **state G_GNUC_UNUSED)
{
    uint64_t counts[33] = {1000};
    for (uint64_t i = 1; i <= 32; i++)
        counts[i] = 10 * (i * 7 % 32 + 1);
    Spread expected = {1000, 10, 1000, 165, 100, 230, 30, 300}, actual = spread_of(counts, 32);
    assert_memory_equal(&actual, &expected, sizeof actual);
}

/* A line's accesses say which it is. */
static void lines_are_found_again_after_edits(void **state G_GNUC_UNUSED)
{
    static char empty[] = "", file[] = "a.c";
    for (unsigned seed = 0; seed < 100; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        GArray *rows[] = {g_array_new(FALSE, FALSE, sizeof(RunRow)),
                          g_array_new(FALSE, FALSE, sizeof(RunRow))};
        unsigned kept = 0;
        for (uint64_t id = 1, lines[2] = {0}; id <= 50; id++) {
            RunRow row = {file, NULL, empty, empty, file, .accesses = id};
            for (unsigned bit = 0; bit < 5; bit++)
                row.looks |= UINT64_C(1) << random_below(random, 64);
            unsigned missing = random_below(random, 12);
            kept += missing >= 2;
            for (unsigned side = 0; side < 2; side++) {
                row.line = lines[side] += 1 + (random_below(random, 8) == 0);
                g_array_append_vals(rows[side], &row, missing != side);
            }
        }
        g_autoptr(GArray) changes = row_changes_new(rows, BASIS_PLACEMENTS);
        for (unsigned i = 0; i < changes->len; i++) {
            const RowChange *change = &g_array_index(changes, RowChange, i);
            kept -= change->rows[0]->accesses == change->rows[1]->accesses;
        }
        assert_int_equal(kept, 0);
        g_array_unref(rows[0]);
        g_array_unref(rows[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placements_are_legal_and_count_as_a_plain_replay),
        cmocka_unit_test(the_interval_of_32_runs_from_the_10th_to_the_23rd),
        cmocka_unit_test(lines_are_found_again_after_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
