/* The range map against an array with one cell for each address. */
#include "trace/regions.h"
#include "unit.h"

enum {
    SPACE = 200
};

static void check_every_address(const Regions *regions, const uint32_t *model)
{
    for (uint64_t address = 0; address < SPACE; address++) {
        Extent extent = {0, SPACE};
        assert_int_equal(regions_find(regions, address, &extent), model[address]);
        assert_in_range(address, extent.start, extent.end - 1);
        for (uint64_t other = extent.start; other < extent.end; other++)
            assert_int_equal(model[other], model[address]);
    }
}

static void agrees_with_an_array(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    Regions *regions = regions_new();
    uint32_t model[SPACE] = {0};
    for (int round = 0; round < 500; round++) {
        uint32_t start = random_below(random, SPACE);
        uint32_t end = start + random_below(random, MIN(SPACE - start, 40) + 1);
        uint32_t value = random_below(random, 4);
        bool held_anything = false;
        for (uint32_t address = start; address < end; address++) {
            held_anything |= model[address] != 0;
            model[address] = value;
        }
        assert_int_equal(regions_set(regions, start, end, value), held_anything);
        check_every_address(regions, model);
    }
    regions_free(regions);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
