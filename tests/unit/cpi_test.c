/* Random bytes as code, run in a random order with random misses. Whatever the estimate makes of
 * them, it must keep to these rules. */
#include "analysis/cpi.h"

#include "unit.h"

enum {
    SEEDS = 20,
    INSTRUCTIONS = 300,
    REFERENCES = MAX_RUN,
    CORES = 3
};

static const HierarchyConfig config = {
    {{.name = "L1", .level = 1, .line = 64},
     {.name = "LL", .level = 2, .line = 64},
     {.name = "DTLB", .level = 1, .holds = HOLDS_DATA, .is_tlb = true, .line = 4096}},
    .count = 3};

typedef struct {
    Tables *tables;
    Owner rows[2 * INSTRUCTIONS]; /* each fetch, then its access */
    Reference references[REFERENCES];
    MissMask misses[REFERENCES];
    uint64_t fetches;
} Scene;

static void make_code(Scene *scene, GRand *random)
{
    for (size_t i = 0; i < INSTRUCTIONS; i++) {
        Instruction code = {.address = 0x1000 + 15 * i, .length = 15};
        for (unsigned n = 0; n < code.length; n++)
            code.bytes[n] = g_rand_int(random);
        Step step = {STEP_INSTRUCTION, .size = code.length, .offset = code.address,
                     .instruction = tables_add_instructions(scene->tables, &code)};
        scene->rows[2 * i] = (Owner){tables_add_steps(scene->tables, &step),
                                     .kind = REFERENCE_FETCH, .size = code.length};
        step.kind = g_rand_int_range(random, STEP_LOAD, STEP_MODIFY + 1);
        scene->rows[2 * i + 1] =
            (Owner){tables_add_steps(scene->tables, &step), .kind = step.kind, .size = 8};
    }
}

static Scene *scene_new(unsigned seed)
{
    static const MissMask masks[] = {0, 0, 0, 0, 1, 3, 4, 7};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Scene *scene = g_new0(Scene, 1);
    scene->tables = tables_new();
    make_code(scene, random);
    for (size_t i = 0; i < REFERENCES; i++) {
        uint32_t number = g_rand_int_range(random, 0, 2 * INSTRUCTIONS);
        const Owner *owner = &scene->rows[number];
        scene->references[i] = (Reference){8UL * g_rand_int_range(random, 0, 4096),
                                           number,
                                           owner->size,
                                           owner->kind,
                                           i / 50 % CORES,
                                           1};
        scene->misses[i] = masks[g_rand_int(random) % G_N_ELEMENTS(masks)];
        scene->fetches += owner->kind == REFERENCE_FETCH;
    }
    return scene;
}

static Cpi *estimate(const Scene *scene, size_t run_length)
{
    Cpi *cpi = cpi_new(&config, &DEFAULT_CPI_PARAMETERS);
    Stage *stage = cpi_stage(cpi);
    stage_meet(stage,
               &(Owners){.tables = scene->tables, .rows = scene->rows, .count = 2 * INSTRUCTIONS});
    for (size_t done = 0; done < REFERENCES; done += run_length)
        stage->take(stage, &(Run){.references = scene->references + done,
                                  .misses = scene->misses + done,
                                  .count = MIN(run_length, REFERENCES - done),
                                  .owner_count = 2 * INSTRUCTIONS,
                                  .core_count = CORES});
    stage_finish(stage);
    return cpi;
}

static void check_scene(Scene *scene, size_t run_length)
{
    g_autoptr(Cpi) whole = estimate(scene, REFERENCES);
    g_autoptr(Cpi) in_pieces = estimate(scene, run_length);
    CpiStack stack = cpi_stack(whole);
    assert_int_equal(stack.instructions, scene->fetches);
    assert_true(stack.cycles == cpi_stack(in_pieces).cycles);
    double stalls = 0;
    for (uint32_t owner = 0; owner < 2 * INSTRUCTIONS; owner++) {
        assert_true(cpi_stalls(whole, owner) >= 0);
        assert_true(cpi_stalls(whole, owner) == cpi_stalls(in_pieces, owner));
        stalls += cpi_stalls(whole, owner);
    }
    assert_float_equal(stack.issue + stack.dependences + stack.branch_stalls + stalls, stack.cycles,
                       0.1);

    /* The stalls are what perfect caches would save. */
    memset(scene->misses, 0, sizeof scene->misses);
    g_autoptr(Cpi) perfect = estimate(scene, REFERENCES);
    assert_float_equal(stack.cycles - stalls, cpi_stack(perfect).cycles, stack.cycles / 1000);
}

static void the_stack_adds_up_however_runs_are_cut(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        g_autofree Scene *scene = scene_new(seed);
        check_scene(scene, seed);
        tables_free(scene->tables);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_stack_adds_up_however_runs_are_cut)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
