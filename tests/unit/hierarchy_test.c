/* The cache model against a plain one, and against cases worked out in the comments. */
#include "unit.h"

#include "analysis/lower_levels.h"
#include "cache/geometry.h"
#include "plain_hierarchy.h"

enum {
    TRACE_LENGTH = 3000,
    MAX_TEST_RUN = 400,
    BASE = 1 << 24
};

#define PICK(random, ...)                                                                          \
    ((const unsigned[]){__VA_ARGS__})[random_below(                                                \
        random, sizeof((const unsigned[]){__VA_ARGS__}) / sizeof(unsigned))]

/* An unusual choice is made once in `rarity` times. */
static unsigned unusual(GRand *random, unsigned rarity, unsigned choices)
{
    return random_below(random, rarity) ? 0 : 1 + random_below(random, choices);
}

static void add_cache(HierarchyConfig *config, GRand *random, CacheConfig cache, unsigned rarity)
{
    if (unusual(random, rarity, 1))
        cache.line = PICK(random, 1, 8, 16, 24, 48, 64, 96, 128);
    cache.ways =
        unusual(random, rarity, 1) ? PICK(random, 17, 40) : PICK(random, 1, 2, 3, 8, 12, 16);
    unsigned sets = cache.ways > 8 ? PICK(random, 1, 2, 3) : PICK(random, 1, 2, 4, 5);
    cache.size = (uint64_t)sets * cache.level * cache.ways * cache.line;
    cache.sub_block = cache.line >> (cache.line > 1 ? unusual(random, rarity, 3) : 0);
    cache.replacement = unusual(random, rarity, REPLACE_RANDOM);
    cache.writes_through = unusual(random, rarity, 1);
    cache.skips_write_allocation = unusual(random, rarity, 1);
    cache.inclusion = cache.level > 1 ? unusual(random, MAX(rarity / 2, 2), 2) : 0;
    cache.prefetch = unusual(random, rarity, PREFETCH_STRIDE);
    cache.prefetch_distance = PICK(random, 1, 1, 3);
    config->caches[config->count++] = cache;
}

static void add_levels(HierarchyConfig *config, GRand *random, bool is_tlb, unsigned rarity)
{
    unsigned depth = is_tlb ? random_below(random, 3) : PICK(random, 1, 2, 2, 3, 3, 4);
    unsigned first_shared = PICK(random, 1, 2, 3, 3, 3, 4, 5);
    CacheConfig cache = {.is_tlb = is_tlb, .line = is_tlb ? 128 : PICK(random, 16, 64)};
    bool is_split = true;
    for (cache.level = 1; cache.level <= depth; cache.level++) {
        cache.is_shared = cache.level >= first_shared;
        is_split &= random_below(random, 5) < (cache.level == 1 ? 4 : 1);
        cache.holds = HOLDS_CODE;
        if (is_split && random_below(random, 4))
            add_cache(config, random, cache, rarity);
        cache.holds = is_split ? HOLDS_DATA : HOLDS_BOTH;
        add_cache(config, random, cache, rarity);
    }
}

static HierarchyConfig random_config(GRand *random)
{
    unsigned rarity = PICK(random, 3, 8, 1000);
    for (;;) {
        HierarchyConfig config = {.seed = g_rand_int(random)};
        add_levels(&config, random, false, rarity);
        add_levels(&config, random, true, rarity);
        if (geometry_check(&config, NULL))
            return config;
    }
}

/* Each owner walks with a stride or jumps about, in a range that they all share. */
typedef struct {
    GRand *random;
    unsigned range;
    unsigned places[PLAIN_OWNERS];
} Program;

static Reference next_reference(Program *program, unsigned owners, unsigned cores)
{
    GRand *random = program->random;
    unsigned owner = random_below(random, owners);
    unsigned *place = &program->places[owner];
    if (random_below(random, 8) == 0)
        *place = random_below(random, random_below(random, 2) ? program->range : 200);
    else
        *place = (*place + owner * owner / 2) % program->range;
    ReferenceKind kind = owner % 4;
    return (Reference){
        .address = BASE + *place,
        .owner = owner,
        .size = random_below(random, 100) ? PICK(random, 1, 4, 8, 8, 16) : 150,
        .kind = kind,
        .core = (owner / 4 + (random_below(random, 10) == 0)) % cores,
        .count = kind == REFERENCE_FETCH ? 1 + random_below(random, 5) : 1,
    };
}

static void compare_pairs(const Hierarchy *hierarchy, const Plain *plain, unsigned cache)
{
    uint64_t found[PAIR_KIND_COUNT][PLAIN_OWNERS][PLAIN_OWNERS] = {0};
    for (PairKind kind = 0; kind < PAIR_KIND_COUNT; kind++) {
        size_t count;
        g_autofree OwnerPair *pairs = hierarchy_pairs(hierarchy, cache, kind, &count);
        for (size_t i = 0; i < count; i++)
            found[kind][pairs[i].victim][pairs[i].other] = pairs[i].count;
    }
    assert_memory_equal(found, plain->pairs[cache], sizeof found);
}

static void describe(const HierarchyConfig *config, unsigned seed)
{
    print_error("seed %u:\n", seed);
    for (const CacheConfig *cache = config->caches; cache < config->caches + config->count;
         cache++) {
        g_autofree char *geometry = geometry_spell(cache);
        print_error("  level %u, holds %u: %s\n", cache->level, cache->holds, geometry);
    }
}

static void compare_counts(const Hierarchy *hierarchy, const Plain *plain, unsigned cache,
                           unsigned seed)
{
    for (unsigned owner = 0; owner < PLAIN_OWNERS; owner++) {
        Counts counts = hierarchy_counts(hierarchy, cache, owner);
        if (memcmp(&counts, &plain->counts[cache][owner], sizeof counts) != 0)
            describe(plain->config, seed);
        assert_memory_equal(&counts, &plain->counts[cache][owner], sizeof counts);
        uint64_t explained = 0;
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            explained += counts.causes[cause];
        if (plain->caches[0][cache].watches & WATCH_CAUSES)
            assert_int_equal(explained, counts.misses);
    }
}

static void compare_on(unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    HierarchyConfig config = random_config(random);
    unsigned watches = PICK(random, 0, WATCH_CAUSES, WATCH_CAUSES, 2, 3, 4, 7);
    unsigned most_cores = PICK(random, 1, 1, 2, PLAIN_CORES);
    Program program = {random, .range = PICK(random, 500, 3000, 20000)};
    Hierarchy *hierarchy = hierarchy_new(&config, watches);
    Plain *plain = plain_new(&config, watches);
    LowerLevels *lower = seed % 3 ? NULL : lower_levels_new(hierarchy);

    for (unsigned done = 0, count; done < TRACE_LENGTH; done += count) {
        unsigned owners = MIN(4 + done / 50, PLAIN_OWNERS), cores = MIN(1 + done / 500, most_cores);
        Reference references[MAX_TEST_RUN];
        MissMask misses[MAX_TEST_RUN];
        count = 1 + random_below(random, MAX_TEST_RUN);
        for (unsigned i = 0; i < count; i++)
            references[i] = next_reference(&program, owners, cores);
        bool asks = count % 8 && !lower;
        if (lower)
            lower_levels_hurry(lower, count % 4);
        hierarchy_reserve(hierarchy, owners, cores);
        hierarchy_run(hierarchy, references, count, asks ? misses : NULL);
        for (unsigned i = 0; i < count; i++) {
            MissMask expected = plain_run(plain, &references[i]);
            if (asks && misses[i] != expected)
                fail_msg("seed %u, reference %u: %x, not %x", seed, done + i, misses[i], expected);
        }
    }
    hierarchy_finish(hierarchy);
    plain_finish(plain);
    for (unsigned cache = 0; cache < config.count; cache++) {
        compare_counts(hierarchy, plain, cache, seed);
        compare_pairs(hierarchy, plain, cache);
    }
    g_clear_pointer(&lower, lower_levels_free);
    hierarchy_free(hierarchy);
    g_free(plain);
}

/* HIERARCHY_SEEDS asks for a longer search. */
static void equals_the_plain_model(void **state G_GNUC_UNUSED)
{
    const char *wanted = g_getenv("HIERARCHY_SEEDS");
    uint64_t seeds = wanted ? g_ascii_strtoull(wanted, NULL, 10) : 500;
    for (unsigned seed = 0; seed < seeds; seed++)
        compare_on(seed);
}

static HierarchyConfig one_cache(uint32_t sets, uint32_t ways, uint32_t line, Replacement policy)
{
    CacheConfig cache = {
        "D1", 1,    HOLDS_DATA,           false, (uint64_t)sets * ways * line, ways,
        line, line, .replacement = policy};
    return (HierarchyConfig){{cache}, .count = 1};
}

static bool misses(Hierarchy *hierarchy, Reference reference)
{
    MissMask mask;
    reference.count = 1;
    hierarchy_run(hierarchy, &reference, 1, &mask);
    return mask;
}

/* After ABCD A, line E replaces B under LRU and A under FIFO. The tree points away from A, then
 * from D, so at C. RRIP ages B, C and D alike and takes the first. */
static void each_policy_takes_its_victim(void **state G_GNUC_UNUSED)
{
    const char victims[] = {
        [REPLACE_LRU] = 'B', [REPLACE_FIFO] = 'A', [REPLACE_PLRU] = 'C', [REPLACE_RRIP] = 'B'};
    for (Replacement policy = 0; policy < G_N_ELEMENTS(victims); policy++) {
        HierarchyConfig config = one_cache(1, 4, 1, policy);
        Hierarchy *hierarchy = hierarchy_new(&config, 0);
        for (const char *line = "ABCDAE"; *line; line++)
            misses(hierarchy, (Reference){*line, .size = 1});
        assert_true(misses(hierarchy, (Reference){victims[policy], .size = 1}));
        hierarchy_free(hierarchy);
    }
}

/* A cycle that fills the cache misses once per line. With one line more, LRU always misses in the
 * set that overflows, and so would a fully associative cache. */
static void large_geometries_hold_what_they_should(void **state G_GNUC_UNUSED)
{
    const uint32_t shapes[][2] = {{40960, 12}, {1, 50000}};
    for (unsigned i = 0; i < 2 * G_N_ELEMENTS(shapes); i++) {
        uint32_t ways = shapes[i / 2][1], lines = shapes[i / 2][0] * ways + i % 2;
        HierarchyConfig config = one_cache(shapes[i / 2][0], ways, 64, REPLACE_LRU);
        Hierarchy *hierarchy = hierarchy_new(&config, WATCH_CAUSES);
        for (uint64_t n = 0; n < 6 * (uint64_t)lines; n++)
            misses(hierarchy, (Reference){n % lines * 64, .size = 8});
        Counts counts = hierarchy_counts(hierarchy, 0, 0);
        assert_int_equal(counts.causes[CAUSE_COMPULSORY], lines);
        assert_int_equal(counts.causes[CAUSE_CAPACITY], i % 2 * 5 * (ways + 1));
        assert_int_equal(counts.causes[CAUSE_CONFLICT], 0);
        hierarchy_free(hierarchy);
    }
}

/* The last core reads bytes 0 to 7 after each write: beside them twice, and to them once. */
static void tells_true_from_false_sharing(void **state G_GNUC_UNUSED)
{
    HierarchyConfig config = one_cache(4, 2, 64, REPLACE_LRU);
    Hierarchy *hierarchy = hierarchy_new(&config, 0);
    hierarchy_reserve(hierarchy, 2, MAX_CORES);
    const uint64_t written[] = {64, 8, 63, 7};
    for (unsigned i = 0; i < G_N_ELEMENTS(written); i++) {
        misses(hierarchy, (Reference){written[i], 1, 1, .kind = REFERENCE_WRITE});
        assert_true(misses(hierarchy, (Reference){0, 0, 8, .core = MAX_CORES - 1}));
    }
    Counts counts = hierarchy_counts(hierarchy, 0, 0);
    assert_int_equal(counts.causes[CAUSE_FALSE_SHARING], 2);
    assert_int_equal(counts.causes[CAUSE_TRUE_SHARING], 1);
    hierarchy_free(hierarchy);
}

static void an_access_stops_at_the_last_address(void **state G_GNUC_UNUSED)
{
    const uint32_t lines[] = {1, 48, 64};
    for (unsigned i = 0; i < G_N_ELEMENTS(lines); i++) {
        HierarchyConfig config = one_cache(4, 2, lines[i], REPLACE_LRU);
        Hierarchy *hierarchy = hierarchy_new(&config, WATCH_CAUSES | WATCH_LINE_USE);
        assert_true(misses(hierarchy, (Reference){UINT64_MAX - 1, .size = 8}));
        assert_false(misses(hierarchy, (Reference){UINT64_MAX, .size = 8}));
        assert_true(misses(hierarchy, (Reference){0, .size = 1}));
        hierarchy_free(hierarchy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_plain_model),
        cmocka_unit_test(each_policy_takes_its_victim),
        cmocka_unit_test(large_geometries_hold_what_they_should),
        cmocka_unit_test(tells_true_from_false_sharing),
        cmocka_unit_test(an_access_stops_at_the_last_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
