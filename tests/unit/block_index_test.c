/* The block index against a plain list, over blocks of every size. */
#include "trace/block_pages.h"
#include "unit.h"

enum {
    SLOTS = 300
};

static const HeapBlock *model_find(const HeapBlock *model, uint64_t address)
{
    for (const HeapBlock *block = model; block < model + SLOTS; block++)
        if (block->variable && address - block->start < block->size)
            return block;
    return NULL;
}

static bool overlaps(const HeapBlock *model, uint64_t start, uint64_t end)
{
    for (const HeapBlock *block = model; block < model + SLOTS; block++)
        if (block->variable && block->start < end && start < block->start + block->size)
            return true;
    return false;
}

static void check_address(BlockIndex *index, const HeapBlock *model, uint64_t address)
{
    Extent gap = EXTENT_ALL;
    const HeapBlock *found = block_index_find(index, address, &gap);
    const HeapBlock *expected = model_find(model, address);
    assert_int_equal(found ? found->variable : 0, expected ? expected->variable : 0);
    if (!found)
        assert_true(extent_holds(gap, address) && !overlaps(model, gap.start, gap.end));
}

static void agrees_with_a_list(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    BlockIndex *index = block_index_new();
    HeapBlock model[SLOTS] = {0};
    size_t live = 0;
    for (uint32_t round = 1; round < 30000; round++) {
        HeapBlock *slot = &model[random_below(random, SLOTS)];
        HeapBlock block = {4096 + (random_magnitude(random) >> 20),
                           1 + (random_magnitude(random) >> 32), .variable = round};
        if (slot->variable) {
            assert_false(slot->size > 1 && block_index_remove(index, slot->start + 1, &block));
            assert_true(block_index_remove(index, slot->start, &block));
            assert_int_equal(block.variable, slot->variable);
            slot->variable = 0;
            live--;
        } else if (!overlaps(model, block.start, block.start + block.size)) {
            block_index_add(index, &block);
            *slot = block;
            live++;
        }
        assert_int_equal(block_index_count(index), live);
        const HeapBlock *near = &model[random_below(random, SLOTS)];
        check_address(index, model, near->start - (near->start > 0));
        check_address(index, model, near->start + near->size / 2);
        check_address(index, model, near->start + near->size);
    }
    g_autoptr(GArray) list = block_index_list(index);
    assert_int_equal(list->len, live);
    block_index_free(index);
    (void)state;
}

/* Small blocks of two variables come and go in a few pages, some over others. */
static void is_sure_only_of_what_it_finds(void **state)
{
    enum {
        BYTES = 3 * 4096
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    BlockIndex *index = block_index_new();
    unsigned sure = 0;
    for (unsigned round = 0; round < 20000; round++) {
        HeapBlock block = {4096 + random_below(random, BYTES), random_below(random, 300),
                           .variable = 1 + random_below(random, 2)};
        const HeapBlock *old = block_index_find(index, block.start, NULL);
        if (old && round % 2)
            block_index_remove(index, old->start, &block);
        else
            block_index_add(index, &block);
        for (unsigned probe = 0; probe < 20; probe++) {
            uint64_t address = 4096 + random_below(random, BYTES);
            uint32_t variable = 1 + probe % 2;
            if (!block_index_surely_has(index, address, variable))
                continue;
            const HeapBlock *found = block_index_find(index, address, NULL);
            assert_int_equal(found ? found->variable : 0, variable);
            sure++;
        }
    }
    assert_true(sure > 10000);
    block_index_free(index);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_a_list),
                                       cmocka_unit_test(is_sure_only_of_what_it_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
