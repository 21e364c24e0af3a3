/* Clustering finds planted clusters, the doubt about a sample covers what it did not see, and
 * further samples go where the variance is. */
#include "unit.h"

#include "analysis/sampling/allocation.h"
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
        warmth_begin_sample(warmth, stretch);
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

static void check_allocation(GRand *random)
{
    enum {
        LENGTH = 1000,
        INTERVAL = 100 * LENGTH
    };
    Intervals intervals = {0};
    Phases phases = {.intervals = &intervals, .count = 2 + random_below(random, 8)};
    Demand demand = {.budget = random_below(random, 500 * LENGTH),
                     .warming = random_below(random, LENGTH),
                     .may_lengthen = g_rand_boolean(random)};
    uint32_t size = 3 + random_below(random, 100);
    unsigned worst = random_below(random, phases.count);
    Quota quotas[MAX_PHASES];
    for (unsigned i = 0; i < phases.count; i++) {
        phases.rows[i] = (Phase){size, (uint64_t)size * INTERVAL, 0};
        intervals.count += size;
        demand.variances[i] = g_rand_double(random) + 2 * (i == worst);
        quotas[i] = (Quota){3, LENGTH};
    }
    allocate_samples(&phases, &demand, quotas);
    double cost = 0;
    for (unsigned i = 0; i < phases.count; i++) {
        assert_in_range(quotas[i].count, 3, quotas[worst].count);
        assert_in_range(quotas[i].length, LENGTH, quotas[worst].length);
        bool is_longer = quotas[i].length > LENGTH;
        assert_true(!is_longer || (demand.may_lengthen && quotas[i].count == size));
        cost +=
            (quotas[i].count - (is_longer ? 0 : 3)) * ((double)quotas[i].length + demand.warming);
    }
    assert_true(cost <= demand.budget);
    /* With a goal of no variance, only the budget or the intervals end it. */
    assert_true(quotas[worst].count == size || cost + LENGTH + demand.warming > demand.budget);
}

static void test_allocation_keeps_to_the_budget(void **state)
{
    (void)state;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(trial);
        check_allocation(random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_planted_clusters),
                                       cmocka_unit_test(test_doubt_covers_the_truth),
                                       cmocka_unit_test(test_allocation_keeps_to_the_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
