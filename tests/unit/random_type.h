/* Random nests of structs, unions and arrays. */
#ifndef GLEIPNIR_TESTS_RANDOM_TYPE_H
#define GLEIPNIR_TESTS_RANDOM_TYPE_H

#include "trace/tables.h"
#include "unit.h"

static inline uint32_t random_type(Tables *tables, GRand *random, int depth)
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
            members[i] = (Member){.name = tables_intern(tables, names[i % G_N_ELEMENTS(names)]),
                                  .type = random_type(tables, random, depth - 1),
                                  .bit_offset = offset * 8};
            type.size = MAX(type.size, offset + tables->types.rows[members[i].type].size);
        }
        type.first_member = tables->members.count;
        for (uint32_t i = 0; i < type.member_count; i++)
            tables_add_members(tables, &members[i]);
    }
    return tables_add_types(tables, &type);
}

/* The one member that an access belongs to, or NULL. */
static inline const Member *model_member(const Tables *tables, const Type *type, uint64_t offset,
                                         uint32_t size)
{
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
    return fitting == 1 ? chosen : NULL;
}

#endif
