#include "names/typing.h"

#include "names/path.h"

static const Type *type_row(const Tables *tables, uint32_t type)
{
    return &tables->types.rows[type];
}

bool type_is_flexible(const Tables *tables, uint32_t type)
{
    for (unsigned depth = 0; depth < MAX_PATH_PARTS; depth++) {
        const Type *row = type_row(tables, type);
        if (row->kind == TYPE_ARRAY)
            return depth && row->size <= type_row(tables, row->element)->size;
        if (!row->member_count)
            break;
        type = tables->members.rows[row->first_member + row->member_count - 1].type;
    }
    return false;
}

/* Each unit has its own rows for a type. */
static bool are_alike(const Tables *tables, uint32_t a, uint32_t b)
{
    const Type *left = type_row(tables, a);
    const Type *right = type_row(tables, b);
    return left->kind == right->kind && left->size == right->size &&
           (left->kind == TYPE_SCALAR || left->kind == TYPE_ARRAY || left->name == right->name);
}

/* Whether it is that type, or an array of it in any number of dimensions. */
static bool is_row_of(const Tables *tables, uint32_t type, uint32_t element)
{
    for (unsigned depth = 0; depth < MAX_PATH_PARTS && type;
         depth++, type = type_row(tables, type)->element)
        if (are_alike(tables, type, element))
            return true;
    return false;
}

static bool is_bytes(const Tables *tables, uint32_t type)
{
    return type_row(tables, type)->kind == TYPE_SCALAR && type_row(tables, type)->size == 1;
}

/* Whether the path to the access passes through an object of the inner type, or ends in a union or
 * in raw bytes, which may hold one. */
static bool leads_through(const Tables *tables, uint32_t outer, uint64_t offset, uint32_t size,
                          uint32_t inner)
{
    Path path;
    path_find(&path, tables, outer, offset, size);
    uint32_t reached = outer;
    for (uint32_t i = 0; i < path.part_count && !are_alike(tables, reached, inner); i++) {
        const PathPart *part = &path.parts[i];
        reached = part->member ? tables->members.rows[part->member].type
                               : type_row(tables, part->type)->element;
    }
    return are_alike(tables, reached, inner) || type_row(tables, reached)->kind == TYPE_UNION;
}

static bool ends_in_bytes(const Tables *tables, uint32_t type, uint64_t offset, uint32_t size)
{
    Path path;
    path_find(&path, tables, type, offset, size);
    const PathPart *last = path.part_count ? &path.parts[path.part_count - 1] : NULL;
    return last && !last->member && is_bytes(tables, type_row(tables, last->type)->element);
}

/* An unknown index can be counted from the block's start only if the block is one such object, or a
 * row of them. */
static enum gleipnir_typing typing_by_pointer(const Tables *tables, const Instruction *instruction,
                                              uint32_t pointee, const Variable *block,
                                              uint64_t block_size, uint64_t offset)
{
    uint64_t size = type_row(tables, pointee)->size;
    uint64_t stride = instruction->pointer_stride;
    /* A number's place in a row does not depend on its alignment. */
    uint64_t distance =
        type_row(tables, pointee)->kind == TYPE_SCALAR ? 0 : offset - instruction->pointer_offset;
    if (!stride)
        return GLEIPNIR_BY_POINTER;
    bool may_be_row = !block->is_pool && !block->type && size > 1 && block_size % size == 0;
    if (stride % size == 0)
        return may_be_row && distance % size == 0 ? GLEIPNIR_AS_ARRAY : GLEIPNIR_BY_POINTER;
    if (distance % MIN(stride & -stride, size & -size))
        return GLEIPNIR_UNTYPED;
    if (block_size == size)
        return GLEIPNIR_AS_OBJECT;
    return may_be_row && !type_is_flexible(tables, pointee) ? GLEIPNIR_AS_ARRAY : GLEIPNIR_UNTYPED;
}

Typing choose_typing(const Tables *tables, const Step *step, uint32_t variable, uint64_t block_size,
                     uint64_t offset)
{
    const Instruction *instruction = &tables->instructions.rows[step->instruction];
    const Variable *block = &tables->variables.rows[variable];
    uint32_t element = type_row(tables, block->type)->element;
    uint32_t pointee = type_row(tables, tables->variables.rows[instruction->pointer].type)->element;
    if (block->storage != STORAGE_HEAP && block->storage != STORAGE_MAPPING)
        return (Typing){.typing = GLEIPNIR_UNTYPED};
    if (!type_row(tables, pointee)->size)
        return (Typing){.typing = element ? GLEIPNIR_BY_ALLOCATION : GLEIPNIR_UNTYPED};
    if (element && (is_bytes(tables, pointee) || is_row_of(tables, element, pointee)))
        return (Typing){.typing = GLEIPNIR_BY_ALLOCATION};

    /* The pointer knows better if the block is raw bytes there, or only its base class was seen. */
    bool has_layout = element && !is_bytes(tables, element);
    uint32_t layout = block->size ? element : block->type;
    if (has_layout && leads_through(tables, layout, offset, step->size, pointee))
        return (Typing){GLEIPNIR_BY_ALLOCATION, .depends_on_offset = true};
    if (has_layout && !ends_in_bytes(tables, layout, offset, step->size) &&
        !leads_through(tables, pointee, 0, 1, element))
        return (Typing){GLEIPNIR_UNTYPED, .depends_on_offset = true};
    bool is_indexed = instruction->pointer_stride;
    return (Typing){typing_by_pointer(tables, instruction, pointee, block, block_size, offset),
                    has_layout || (is_indexed && type_row(tables, pointee)->kind != TYPE_SCALAR),
                    is_indexed};
}
