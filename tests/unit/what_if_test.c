/* Any changes to any struct must leave each byte of each member a legal place of its own. */
#include "analysis/attribution.h"
#include "analysis/what_if/layout.h"
#include "analysis/what_if/remap.h"
#include "unit.h"

enum {
    ELEMENTS = 9,
    MOST_MEMBERS = 6,
    BASE = 0x10000
};

static const char *const names[MOST_MEMBERS] = {"a", "b", "c", "d", "e", "f"};

/* An array of a struct of numbers, laid out as a compiler would. */
static uint32_t random_array(Tables *tables, GRand *random)
{
    Type record = {.kind = TYPE_STRUCT,
                   .name = tables_intern(tables, "s"),
                   .first_member = tables->members.count,
                   .member_count = 2 + random_below(random, MOST_MEMBERS - 1)};
    uint64_t alignment = 1;
    for (uint32_t i = 0; i < record.member_count; i++) {
        uint64_t size = 1U << random_below(random, 4);
        uint64_t offset = round_up(record.size, size);
        tables_add_members(tables,
                           &(Member){.name = tables_intern(tables, names[i % MOST_MEMBERS]),
                                     .type = tables_add_types(tables, &(Type){.size = size}),
                                     .bit_offset = 8 * offset});
        record.size = offset + size;
        alignment = MAX(alignment, size);
    }
    record.size = round_up(record.size, alignment);
    return tables_add_types(tables, &(Type){.kind = TYPE_ARRAY,
                                            .element = tables_add_types(tables, &record),
                                            .size = ELEMENTS * record.size});
}

static const char *random_change(GRand *random)
{
    static const char *const changes[] = {"reorder:s=b,a",  "reorder:s=b", "split:s=b",
                                          "split:s=a",      "soa:s",       "separate:s=b",
                                          "pad:s=8",        "align:s=64",  "move:v=24",
                                          "realign:v=4096", "stagger:v=64"};
    return changes[random_below(random, G_N_ELEMENTS(changes))];
}

typedef struct {
    Stage stage;
    GHashTable *bytes;
} Checker;

static void check_run(Stage *stage, const Run *run)
{
    for (const Reference *at = run->references; at < run->references + run->count; at++) {
        assert_int_equal(at->address % at->size, 0);
        for (uint64_t byte = 0; byte < at->size; byte++)
            assert_true(g_hash_table_add(((Checker *)stage)->bytes, (void *)(at->address + byte)));
    }
}

/* Returns the bytes that it touches. */
static uint64_t touch_each_member(Tables *tables, uint32_t array, Stage *stage)
{
    Source source = {.tables = tables, .has_typed_variables = true};
    uint32_t variable = tables_add_variables(
        tables,
        &(Variable){.name = tables_intern(tables, "v"), .type = array, .storage = STORAGE_STATIC});
    uint32_t step = tables_add_steps(tables, &(Step){0});
    Attribution *attribution = attribution_new(&source, DETAIL_FIELD);
    const Type *record = &tables->types.rows[tables->types.rows[array].element];
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < ELEMENTS * record->member_count; i++) {
        const Member *member =
            &tables->members.rows[record->first_member + i % record->member_count];
        uint64_t offset = i / record->member_count * record->size + member->bit_offset / 8;
        Access access = {.address = BASE + offset,
                         .offset = offset,
                         .site = step,
                         .variable = variable,
                         .size = tables->types.rows[member->type].size,
                         .segment = 'G'};
        Reference reference;
        attribute(attribution, &(gleipnir_batch){.accesses = &access, .count = 1}, &reference);
        stage_meet(stage, attribution_owners(attribution));
        stage->take(stage, &(Run){.references = &reference, .offsets = &offset, .count = 1});
        bytes += access.size;
    }
    attribution_free(attribution);
    return bytes;
}

static void members_never_overlap(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(Tables) tables = tables_new();
        const char *first = random_change(random);
        g_autofree char *text =
            g_strconcat(first, ";", round % 2 ? random_change(random) : "", NULL);
        g_autoptr(GPtrArray) changes = changes_parse(text, NULL);
        g_autoptr(GHashTable) bytes = g_hash_table_new(NULL, NULL);
        Checker checker = {{.take = check_run}, bytes};
        Remap *remap = remap_new(changes, 64, &checker.stage);
        uint64_t touched =
            touch_each_member(tables, random_array(tables, random), remap_stage(remap));
        assert_true(remap_check(remap, NULL));
        assert_int_equal(g_hash_table_size(bytes), touched);
        remap_free(remap);
    }
}

static void any_text_is_parsed_or_refused(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "reorder", "SOA", "pad-rows", "transpose", "align",   ":", ":",  "=",
        ",",       ";",   "@",        " ",         "a<b, c>", "0", "64", "99999999999999999999",
        "\xff"};
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    unsigned parsed = 0;
    for (int round = 0; round < 200000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (uint32_t count = random_below(random, 8); count--;)
            g_string_append(text, pieces[random_below(random, G_N_ELEMENTS(pieces))]);
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) changes = changes_parse(text->str, &error);
        assert_true(!changes != !error);
        for (unsigned i = 0; changes && i < changes->len; i++, parsed++)
            assert_true(*((const Change *)changes->pdata[i])->subject);
    }
    assert_true(parsed > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(members_never_overlap),
                                       cmocka_unit_test(any_text_is_parsed_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
