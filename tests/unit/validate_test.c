/* Tables that a sound section may hold, and a reader must refuse. */
#include "trace/binary/validate.h"
#include "unit.h"

enum {
    STEPS = 4
};

/* Two blocks of two steps and one exit each. */
static bool accepts(uint32_t second_first_step, uint32_t word_count)
{
    Tables *tables = tables_new();
    TableSizes empty = tables_sizes(tables);
    for (unsigned i = 0; i < STEPS; i++)
        tables_add_steps(tables, &(Step){.kind = STEP_LOAD, .size = 1});
    for (uint32_t id = 1; id <= 2; id++) {
        tables_add_blocks(tables, &(Block){id == 1 ? 1 : second_first_step, 2, id, 1});
        tables_add_exits(tables, &(Exit){.block = id, .step_count = 2, .word_count = word_count});
    }
    bool is_valid = rows_are_valid(tables, &empty);
    tables_free(tables);
    return is_valid;
}

/* Otherwise nine bytes of rows would make a reader allocate 32 KB, any number of times. */
static void each_word_needs_a_step_of_its_own(void **state)
{
    assert_true(accepts(3, 2));
    assert_false(accepts(3, 3));
    assert_false(accepts(2, 2));
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_word_needs_a_step_of_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
