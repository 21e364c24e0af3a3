/* Whatever a step touched before, its owner must describe the access as a plain model does. */
#include "analysis/attribution.h"
#include "random_type.h"

enum {
    VARIABLES = 3,
    STEPS = 4,
    ACCESSES = 4000
};

static const Member *innermost_member(const Tables *tables, uint32_t id, uint64_t offset,
                                      uint32_t size)
{
    const Type *type = &tables->types.rows[id];
    if (type->kind == TYPE_ARRAY)
        return innermost_member(tables, type->element,
                                offset % tables->types.rows[type->element].size, size);
    const Member *member = model_member(tables, type, offset, size);
    const Member *inner =
        member ? innermost_member(tables, member->type, offset - member->bit_offset / 8, size)
               : NULL;
    return inner ? inner : member;
}

static void check_access(Attribution *attribution, const Access *access, uint32_t thread)
{
    Reference reference;
    attribute(attribution, &(gleipnir_batch){.accesses = access, .count = 1, .thread = thread},
              &reference);
    const Owners *owners = attribution_owners(attribution);
    const Tables *tables = owners->tables;
    assert_in_range(reference.owner, 0, owners->count - 1);
    const Owner *owner = &owners->rows[reference.owner];
    assert_int_equal(reference.address, access->address);
    assert_int_equal(reference.size, access->size);
    assert_int_equal(owner->step, access->site);
    assert_int_equal(owner->variable, access->variable);
    assert_int_equal(owner->thread, owners->details & DETAIL_THREAD ? thread : 0);
    const Member *member = innermost_member(tables, tables->variables.rows[access->variable].type,
                                            access->offset, access->size);
    assert_int_equal(owner_field(owners, owner)->member,
                     member && owners->details & DETAIL_FIELD ? member - tables->members.rows : 0);
}

static void check_program(GRand *random, unsigned details)
{
    g_autoptr(Tables) tables = tables_new();
    for (int i = 0; i < VARIABLES; i++)
        tables_add_variables(
            tables, &(Variable){.storage = STORAGE_STATIC, .type = random_type(tables, random, 5)});
    for (int i = 0; i < STEPS; i++)
        tables_add_steps(tables, &(Step){0});
    Source source = {.tables = tables, .has_typed_variables = true};
    Attribution *attribution = attribution_new(&source, details);
    Access access = {.variable = 1, .segment = 'G'};
    for (int i = 0; i < ACCESSES; i++) {
        if (!random_below(random, 50))
            access.variable = 1 + random_below(random, VARIABLES);
        access.site = 1 + random_below(random, STEPS);
        access.size = 1U << (access.site - 1);
        access.address = random_magnitude(random);
        access.offset = random_below(
            random, tables->types.rows[tables->variables.rows[access.variable].type].size);
        check_access(attribution, &access, 1 + i / 500 % 3);
    }
    attribution_free(attribution);
}

static void owners_fit_their_accesses(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (unsigned i = 0; i < 400; i++)
        check_program(random, i % 8 ? DETAIL_FIELD | (i & DETAIL_THREAD) : 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(owners_fit_their_accesses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
