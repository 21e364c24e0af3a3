/* The timeline against a plain count of random references. */
#include "analysis/timeline.h"
#include "unit.h"

enum {
    MOST_REFERENCES = 200000,
    MOST_SAMPLES = 4096,
    ROUNDS = 18
};

static Reference references[MOST_REFERENCES];
static uint64_t offsets[MOST_REFERENCES], times[MOST_REFERENCES];
static MissMask masks[MOST_REFERENCES];
static size_t passed_on;

static void count_misses(G_GNUC_UNUSED Stage *stage, const Run *run)
{
    for (size_t i = 0; i < run->count; i++, passed_on++)
        assert_int_equal(run->misses[i], masks[run->references[i].address]);
}

/* A reference's address is its index. Returns the number of data accesses. */
static uint64_t invent(GRand *random, size_t count)
{
    uint64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = g_rand_int(random);
        references[i] =
            (Reference){i, 0, 1, i ? bits % 4 : REFERENCE_READ, bits / 4 % MAX_CORES, 1};
        if (references[i].kind == REFERENCE_FETCH)
            references[i].count = g_rand_int_range(random, 1, 256);
        masks[i] = g_rand_boolean(random) ? bits >> 16 : 0;
        offsets[i] = 3 * i;
        times[i] = time;
        time += references[i].kind != REFERENCE_FETCH;
    }
    return time;
}

static void check_bins(const Timeline *timeline, size_t count)
{
    g_autofree Bin *bins = g_new0(Bin, MAX_BINS);
    size_t missed = 0;
    assert_in_range(timeline_bins(timeline), 1, MAX_BINS);
    for (size_t i = 0; i < count; i++) {
        Bin *bin = &bins[MIN(times[i], timeline->time - 1) / timeline->bin_width];
        bin->writes += references[i].kind == REFERENCE_WRITE;
        for (unsigned cache = 0; cache < MAX_CACHES; cache++)
            bin->misses[cache] += masks[i] >> cache & 1;
        missed += masks[i] != 0;
    }
    assert_memory_equal(timeline->bins, bins, timeline_bins(timeline) * sizeof(Bin));
    assert_int_equal(passed_on, missed);
}

static void check_samples(const Samples *samples, size_t count, MissMask wanted)
{
    size_t offered = 0;
    for (size_t i = 0; i < count; i++)
        offered += references[i].kind != REFERENCE_FETCH && (masks[i] & wanted) == wanted;
    size_t error = offered <= MOST_SAMPLES ? 0 : offered / 20;
    assert_in_range(samples->count * samples->weight, offered - error, offered + error);
    for (const Sample *at = samples->rows; at < samples->rows + samples->count; at++) {
        assert_true(at == samples->rows || at[-1].time < at->time);
        assert_int_not_equal(references[at->address].kind, REFERENCE_FETCH);
        assert_int_equal(masks[at->address] & wanted, wanted);
        assert_int_equal(at->time, times[at->address]);
        assert_int_equal(at->offset, offsets[at->address]);
    }
}

static void test_random_runs(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t count = g_rand_int_range(random, 1, MOST_REFERENCES >> round % 3 * 5);
        uint64_t accesses = invent(random, count);
        Stage next = {.take = count_misses};
        Timeline *timeline =
            timeline_new(&(HierarchyConfig){.count = MAX_CACHES}, MOST_SAMPLES, &next);
        passed_on = 0;
        for (size_t done = 0, size; done < count; done += size) {
            size = g_rand_int_range(random, 1, MAX_RUN);
            size = MIN(size, count - done);
            timeline->stage.take(&timeline->stage,
                                 &(Run){references + done, offsets + done, masks + done, size, 1, 1,
                                        MAX_CORES, false});
        }
        stage_finish(&timeline->stage);
        assert_int_equal(timeline->time, accesses);
        check_bins(timeline, count);
        check_samples(&timeline->layers[0], count, 0);
        check_samples(&timeline->layers[1], count, 1);
        check_samples(&timeline->layers[2], count, 1U << (MAX_CACHES - 1));
        timeline_free(timeline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_random_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
