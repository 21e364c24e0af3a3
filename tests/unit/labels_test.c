/* Labels of random types against a plain recursive model. A label that was made for one offset must
 * either refuse another or spell it as the model does. */
#include "names/labels.h"
#include "random_type.h"

static void model_path(GString *text, const Tables *tables, uint32_t id, uint64_t offset,
                       uint32_t size)
{
    const Type *type = &tables->types.rows[id];
    if (type->kind == TYPE_ARRAY) {
        uint64_t stride = tables->types.rows[type->element].size;
        g_string_append_printf(text, "[%u]", (unsigned)(offset / stride));
        model_path(text, tables, type->element, offset % stride, size);
    }
    const Member *chosen = model_member(tables, type, offset, size);
    if (chosen) {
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
