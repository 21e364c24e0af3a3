/* The fast number formatters against printf. */
#include <inttypes.h>

#include "names/digits.h"
#include "unit.h"

static void check(uint64_t value)
{
    char expected[32];
    char text[64];
    g_snprintf(expected, sizeof expected, "%09" PRIx64, value);
    *put_hex(text, value, 9) = '\0';
    assert_string_equal(text, expected);
    g_snprintf(expected, sizeof expected, "%" PRId64, (int64_t)value);
    *put_decimal(text, (int64_t)value) = '\0';
    assert_string_equal(text, expected);
}

static void agree_with_printf(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint64_t value = 0; value < 20000; value++)
        check(value);
    for (uint64_t power = 1; power < UINT64_MAX / 10; power *= 10) {
        check(power - 1);
        check(power);
        check(-power);
    }
    for (int i = 0; i < 200000; i++) {
        check(random_magnitude(random));
        check(-random_magnitude(random));
    }
    check((uint64_t)INT64_MIN);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agree_with_printf)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
