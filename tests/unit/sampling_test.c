/* Clustering finds planted clusters, and the doubt about a sample covers what it did not see. */
#include "unit.h"

#include "analysis/sampling/clusters.h"
#include "analysis/sampling/warmth.h"
#include "analysis/simulation.h"

enum {
    TRIALS = 40,
    MOST_POINTS = 300,
    STRETCHES = 30,
    LINE = 64
};

/* Cluster n lies on axis n, give or take a little. */
static void test_planted_clusters(void **state)
{
    (void)state;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(trial);
        unsigned planted = 1 + trial % 6;
        uint32_t count = 30 + random_below(random, MOST_POINTS - 30);
        Point points[MOST_POINTS];
        uint8_t truth[MOST_POINTS];
        for (uint32_t i = 0; i < count; i++) {
            truth[i] = i < planted ? i : random_below(random, planted);
            for (unsigned d = 0; d < DIMENSIONS; d++)
                points[i].at[d] = (float)((d == truth[i]) + g_rand_double_range(random, -.02, .02));
        }
        uint8_t labels[MOST_POINTS];
        uint32_t central[MAX_CLUSTERS];
        assert_int_equal(find_clusters(points, count, 10, random, labels, central), planted);
        assert_memory_equal(labels, truth, count);
        for (unsigned cluster = 0; cluster < planted; cluster++)
            assert_int_equal(truth[central[cluster]], cluster);
    }
}

static void run_stretch(Simulation *simulation, const Reference *references, size_t count)
{
    simulation->stage.take(
        &simulation->stage,
        &(Run){.references = references, .count = count, .owner_count = 1, .core_count = 1});
}

/* One cache sees every stretch, and another only some. */
static void check_bounds(GRand *random)
{
    uint32_t ways = 1 + random_below(random, 8);
    uint32_t lines = ways * (1 + random_below(random, 40));
    HierarchyConfig config = {.count = 1,
                              .caches = {{.level = 1,
                                          .holds = HOLDS_DATA,
                                          .size = (uint64_t)lines * LINE,
                                          .ways = ways,
                                          .line = LINE,
                                          .sub_block = LINE}}};
    Warmth *warmth = warmth_new(&config, NULL);
    Simulation *whole = simulation_new(&config, 0, NULL);
    Simulation *sampled = simulation_new(&config, 0, warmth_stage(warmth));
    for (unsigned stretch = 0; stretch < STRETCHES; stretch++) {
        Reference references[MAX_RUN];
        size_t count = 1 + random_below(random, 4 * lines);
        uint32_t reach = 1 + random_below(random, 3 * lines * LINE);
        for (size_t i = 0; i < count; i++)
            references[i] =
                (Reference){.address = random_below(random, reach), .size = 8, .count = 1};
        uint64_t before = hierarchy_counts(whole->hierarchy, 0, 0).misses;
        run_stretch(whole, references, count);
        uint64_t truth = hierarchy_counts(whole->hierarchy, 0, 0).misses - before;
        if (g_rand_boolean(random))
            continue;
        warmth_begin_sample(warmth);
        warmth_clear(warmth);
        run_stretch(sampled, references, count);
        const uint32_t *outcomes = warmth_outcomes(warmth, 0);
        uint32_t sure = outcomes[SURE_MISS] + outcomes[SURE_NEW_MISS];
        uint32_t doubted =
            outcomes[DOUBTED_MISS] + outcomes[DOUBTED_NEW_MISS] + outcomes[DOUBTED_HIT];
        assert_in_range(truth, sure, sure + doubted);
        assert_in_range(doubted, 1, lines);
        assert_int_equal(warmth_accesses(warmth, 0), count);
    }
    simulation_free(sampled);
    simulation_free(whole);
    warmth_free(warmth);
}

static void test_doubt_covers_the_truth(void **state)
{
    (void)state;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(trial);
        check_bounds(random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_planted_clusters),
                                       cmocka_unit_test(test_doubt_covers_the_truth)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
