/* A plain LRU cache that gets only misses and reminders, against one that gets every fetch. */
#include "analysis/held_code.h"
#include "unit.h"

enum {
    LINE = 32,
    SETS = 4
};

typedef struct {
    uint64_t lines[SETS][MAX_HELD_WAYS]; /* the latest first */
    uint32_t ways;
} PlainCache;

static bool hits(PlainCache *cache, uint64_t address)
{
    uint64_t line = address / LINE;
    uint64_t *set = cache->lines[line % SETS];
    uint32_t way = 0;
    while (way + 1 < cache->ways && set[way] != line)
        way++;
    bool is_there = set[way] == line;
    memmove(set + 1, set, way * sizeof *set);
    set[0] = line;
    return is_there;
}

static void take_reminders(PlainCache *cache, const Reference *reminder, const Reference *end)
{
    for (; reminder < end; reminder++)
        assert_true(reminder->count == 0 && hits(cache, reminder->address));
}

static uint64_t some_address(GRand *random, uint32_t ways)
{
    return LINE + random_below(random, 1 + random_below(random, 3 * ways * SETS * LINE));
}

/* Returns how many fetches were left out. */
static size_t run_held(GRand *random, HeldCode *held, PlainCache *whole, PlainCache *spared)
{
    static uint64_t clock;
    Reference reminders[SETS * MAX_HELD_WAYS];
    size_t left_out = 0;
    for (uint64_t left = random_below(random, 2000); left; left--) {
        Reference fetch = {.address = some_address(random, whole->ways)};
        CodeLine *line = held_code_line(held, fetch.address);
        bool is_hit = hits(whole, fetch.address);
        /* A held line comes through if its fetch also has another. */
        if (line->is_held && random_below(random, 10)) {
            assert_true(is_hit);
            left_out++;
        } else {
            take_reminders(spared, reminders,
                           held_code_admit(held, line, fetch.address, &fetch, reminders));
            assert_int_equal(hits(spared, fetch.address), is_hit);
        }
        line->used = ++clock;
    }
    take_reminders(spared, reminders, held_code_release(held, reminders));
    return left_out;
}

static void keeps_the_cache_as_with_every_fetch(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (uint32_t ways = 1; ways <= MAX_HELD_WAYS; ways++) {
        HeldCode *held = held_code_new(LINE, SETS, ways);
        PlainCache whole = {.ways = ways}, spared = whole;
        size_t left_out = 0;
        for (int round = 0; round < 50; round++) {
            left_out += run_held(random, held, &whole, &spared);
            assert_memory_equal(whole.lines, spared.lines, sizeof whole.lines);
            hits(&whole, some_address(random, ways));
            spared = whole;
        }
        assert_true(left_out > 10000);
        held_code_free(held);
    }
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_the_cache_as_with_every_fetch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
