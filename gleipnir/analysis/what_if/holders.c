#include "analysis/what_if/holders.h"

#include "names/labels.h"

/* What the setting is of the outermost struct, if only arrays lead to it. */
static Setting outermost_setting(const Variable *variable, const Owner *owner, bool is_element)
{
    if (!variable_is_block(variable))
        return is_element ? HELD_IN_ARRAY : HELD_ALONE;
    if (owner->typing != GLEIPNIR_BY_ALLOCATION)
        return HELD_IN_POOL;
    return is_element ? HELD_IN_ARRAY : HELD_AS_BLOCK;
}

unsigned holders_of(const Owners *owners, const Owner *owner, Holder holders[MAX_PATH_PARTS])
{
    const Tables *tables = owners->tables;
    const Variable *variable = &tables->variables.rows[owner->variable];
    Access first = {.offset = owner->offset,
                    .site = owner->step,
                    .variable = owner->variable,
                    .size = owner->size,
                    .typing = owner->typing};
    Path path;
    if (!owner->variable || !owners->source->has_typed_variables ||
        !label_path(tables, &first, &path))
        return 0;
    bool is_by_pointer = owner->typing == GLEIPNIR_BY_POINTER;
    int64_t inner =
        is_by_pointer ? owner_instruction(owners, owner)->pointer_offset : (int64_t)owner->offset;
    bool start_is_known = owner->typing <= GLEIPNIR_BY_ALLOCATION;
    uint64_t start = 0;
    unsigned count = 0;
    for (const PathPart *part = path.parts; part < path.parts + path.part_count; part++) {
        if (!part->member)
            continue;
        const Type *type = &tables->types.rows[part->type];
        bool is_element = part > path.parts && !part[-1].member;
        int64_t size = (int64_t)(MAX(type->size, 1) & INT64_MAX);
        if (is_element || is_by_pointer)
            inner = (inner % MAX(size, 1) + size) % MAX(size, 1);
        Setting setting = start_is_known && is_element ? HELD_IN_ARRAY : HELD_INSIDE;
        holders[count] =
            (Holder){part->type, count ? setting : outermost_setting(variable, owner, is_element),
                     inner, start};
        count++;
        uint64_t member_offset = tables->members.rows[part->member].bit_offset / 8;
        start_is_known &= !is_element;
        start += member_offset;
        inner -= (int64_t)member_offset;
    }
    return count;
}

Dimensions dimensions_of(const Tables *tables, uint32_t variable)
{
    const Variable *row = &tables->variables.rows[variable];
    bool is_one_object = variable_is_block(row) && row->size;
    return dimensions_of_type(tables,
                              is_one_object ? tables->types.rows[row->type].element : row->type);
}

Dimensions dimensions_of_type(const Tables *tables, uint32_t id)
{
    Dimensions dimensions = {.element = id};
    for (const Type *type; (type = &tables->types.rows[dimensions.element])->kind == TYPE_ARRAY &&
                           dimensions.count < MAX_DIMENSIONS;) {
        uint64_t stride = tables->types.rows[type->element].size;
        if (!stride)
            break;
        dimensions.lengths[dimensions.count] = type->size / stride;
        dimensions.strides[dimensions.count++] = stride;
        dimensions.element = type->element;
    }
    return dimensions;
}
