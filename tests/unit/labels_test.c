/* Labels of random types against a plain recursive model. A label that was made for one offset must
 * either refuse another or spell it as the model does. */
#include "names/labels.h"
#include "unit.h"

static uint32_t random_type(Tables *tables, GRand *random, int depth)
{
    Type type = {.kind = depth ? random_below(random, TYPE_ARRAY + 1) : TYPE_SCALAR};
    if (type.kind == TYPE_SCALAR) {
        type.size = 1U << random_below(random, 4);
    } else if (type.kind == TYPE_ARRAY) {
        type.element = random_type(tables, random, depth - 1);
        type.size = tables->types.rows[type.element].size * (1 + random_below(random, 12));
    } else {
        static const char *const names[] = {"a", "bb", "a_rather_long_name_that_needs_two_copies"};
        Member members[G_N_ELEMENTS(names)];
        type.member_count = 1 + random_below(random, G_N_ELEMENTS(names));
        for (uint32_t i = 0; i < type.member_count; i++) {
            uint64_t offset = type.kind == TYPE_STRUCT ? type.size + random_below(random, 3) : 0;
            members[i] = (Member){tables_intern(tables, names[i % G_N_ELEMENTS(names)]),
                                  random_type(tables, random, depth - 1), offset * 8, 0};
            type.size = MAX(type.size, offset + tables->types.rows[members[i].type].size);
        }
        type.first_member = tables->members.count;
        for (uint32_t i = 0; i < type.member_count; i++)
            tables_add_members(tables, &members[i]);
    }
    return tables_add_types(tables, &type);
}

static void model_path(GString *text, const Tables *tables, uint32_t id, uint64_t offset,
                       uint32_t size)
{
    const Type *type = &tables->types.rows[id];
    if (type->kind == TYPE_ARRAY) {
        uint64_t stride = tables->types.rows[type->element].size;
        g_string_append_printf(text, "[%u]", (unsigned)(offset / stride));
        model_path(text, tables, type->element, offset % stride, size);
    }
    const Member *chosen = NULL;
    int fitting = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const Member *member = &tables->members.rows[type->first_member + i];
        uint64_t start = member->bit_offset / 8;
        uint64_t needed = type->kind == TYPE_UNION ? size : 1;
        if (offset >= start && offset + needed <= start + tables->types.rows[member->type].size) {
            chosen = member;
            fitting++;
        }
    }
    if (fitting == 1) {
        g_string_append_printf(text, ".%s", tables_string(tables, chosen->name));
        model_path(text, tables, chosen->type, offset - chosen->bit_offset / 8, size);
    }
}

static void check_type(Tables *tables, Labels *labels, GRand *random)
{
    Variable variable = {.name = tables_intern(tables, "v"),
                         .storage = STORAGE_STATIC,
                         .type = random_type(tables, random, 4)};
    const Type *type = &tables->types.rows[variable.type];
    Access access = {.variable = tables_add_variables(tables, &variable),
                     .size = 1U << random_below(random, 4)};
    const Label *label = labels_find(labels, &access);
    for (int i = 0; i < 200; i++) {
        access.offset = random_below(random, type->size);
        g_autoptr(GString) expected = g_string_new(type->kind == TYPE_SCALAR ? " GV v" : " GS v");
        model_path(expected, tables, variable.type, access.offset, access.size);
        char text[512];
        char *end = label_put(text, label, &access);
        if (!end) {
            label = labels_find(labels, &access);
            end = label_put(text, label, &access);
        }
        assert_non_null(end);
        *end = '\0';
        assert_string_equal(text, g_string_append_c(expected, '\n')->str);
    }
}

static void agree_with_the_model(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(Tables) tables = tables_new();
    Labels *labels = labels_new(tables);
    for (int i = 0; i < 1000; i++)
        check_type(tables, labels, random);
    labels_free(labels);
    (void)state;
}

static void index_huge_arrays(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(Tables) tables = tables_new();
    Labels *labels = labels_new(tables);
    for (int i = 0; i < 20000; i++) {
        uint64_t stride = 1 + (random_magnitude(random) >> 30);
        Type array = {.kind = TYPE_ARRAY,
                      .element = tables_add_types(tables, &(Type){.size = stride})};
        Variable variable = {.name = tables_intern(tables, "v"),
                             .type = tables_add_types(tables, &array)};
        Access access = {.offset = random_magnitude(random) >> 28,
                         .variable = tables_add_variables(tables, &variable),
                         .size = 1};
        g_autofree char *expected =
            g_strdup_printf(" LS v[%" G_GUINT64_FORMAT "]\n", access.offset / stride);
        char text[128];
        *label_put(text, labels_find(labels, &access), &access) = '\0';
        assert_string_equal(text, expected);
    }
    labels_free(labels);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agree_with_the_model),
                                       cmocka_unit_test(index_huge_arrays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
