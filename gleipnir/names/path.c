#include "names/path.h"

/* Offsets here count from the start of the last array element entered; `start` is the object's. */
typedef struct {
    const Tables *tables;
    uint64_t offset;
    uint32_t size;
    uint64_t start;
    Extent *same;
} Walk;

static Extent member_bytes(const Walk *walk, const Member *member)
{
    uint64_t start = walk->start + member->bit_offset / 8;
    if (member->bit_size)
        return (Extent){start, walk->start + (member->bit_offset + member->bit_size + 7) / 8};
    return (Extent){start, start + walk->tables->types.rows[member->type].size};
}

/* The one member that holds the whole access. */
static uint32_t union_member(const Walk *walk, const Type *type)
{
    uint32_t found = 0;
    uint32_t fitting = 0;
    for (uint32_t id = type->first_member; id < type->first_member + type->member_count; id++) {
        Extent bytes = member_bytes(walk, &walk->tables->members.rows[id]);
        if (bytes.end - bytes.start >= walk->size &&
            extent_narrow(walk->same, walk->offset, bytes.start, bytes.end - walk->size + 1)) {
            found = id;
            fitting++;
        }
    }
    return fitting == 1 ? found : 0;
}

/* Compilers reach a bit-field through the bytes around it, so the first byte says nothing. The
 * access must overlap this one member and no other. */
static uint32_t lone_member(const Walk *walk, const Type *type)
{
    uint32_t found = 0;
    *walk->same = (Extent){walk->offset, walk->offset + 1};
    for (uint32_t id = type->first_member; id < type->first_member + type->member_count; id++) {
        Extent bytes = member_bytes(walk, &walk->tables->members.rows[id]);
        if (bytes.start < walk->offset + walk->size && walk->offset < bytes.end) {
            if (found)
                return 0;
            found = id;
        }
    }
    return found;
}

static bool is_open_ended(const Tables *tables, uint32_t id)
{
    const Type *type = &tables->types.rows[id];
    return type->kind == TYPE_ARRAY && !type->size;
}

/* The member that holds the first byte. Members overlap where C++ reuses a base class's padding;
 * the later one is then the one in use. */
static uint32_t struct_member(const Walk *walk, const Type *type)
{
    uint32_t found = 0;
    uint32_t end = type->first_member + type->member_count;
    for (uint32_t id = type->first_member; id < end; id++) {
        const Member *member = &walk->tables->members.rows[id];
        Extent bytes = member_bytes(walk, member);
        if (member->bit_size) {
            uint64_t reach = bytes.start - MIN(bytes.start, walk->size - 1);
            if (extent_narrow(walk->same, walk->offset, reach, bytes.end) &&
                (!found || walk->size <= sizeof(uint64_t)))
                return lone_member(walk, type);
        } else {
            if (id + 1 == end && is_open_ended(walk->tables, member->type))
                bytes.end = UINT64_MAX;
            if (extent_narrow(walk->same, walk->offset, bytes.start, bytes.end))
                found = id;
        }
    }
    return found;
}

static bool has_inner_dimension(const Tables *tables, const PathPart *part)
{
    return !part->member && tables->types.rows[part->type].flags & TYPE_HAS_INNER_DIMENSION;
}

/* Returns the type that it reaches, or 0. */
static uint32_t enter(Walk *walk, uint32_t id, PathPart *part)
{
    const Type *type = &walk->tables->types.rows[id];
    *part = (PathPart){.type = id};
    if (type->kind == TYPE_ARRAY) {
        uint64_t stride = walk->tables->types.rows[type->element].size;
        uint64_t end = type->size ? walk->start + type->size : UINT64_MAX;
        if (!stride || !extent_narrow(walk->same, walk->offset, walk->start, end))
            return 0;
        part->offsets = *walk->same;
        part->origin = walk->start;
        walk->offset = (walk->offset - walk->start) % stride;
        walk->start = 0;
        *walk->same = (Extent){0, stride};
        return type->element;
    }
    if (type->kind == TYPE_SCALAR)
        return 0;
    part->member = type->kind == TYPE_UNION ? union_member(walk, type) : struct_member(walk, type);
    walk->start += walk->tables->members.rows[part->member].bit_offset / 8;
    return walk->tables->members.rows[part->member].type;
}

void path_find(Path *path, const Tables *tables, uint32_t type, uint64_t offset, uint32_t size)
{
    path->part_count = 0;
    path->offsets = EXTENT_ALL;
    Walk walk = {tables, offset, MAX(size, 1), 0, &path->offsets};
    while (type && path->part_count < MAX_PATH_PARTS) {
        type = enter(&walk, type, &path->parts[path->part_count]);
        path->part_count += type != 0;
    }
    /* A Fortran array gets all its indexes or none. */
    while (path->part_count && has_inner_dimension(tables, &path->parts[path->part_count - 1]))
        path->offsets = path->parts[--path->part_count].offsets;
}

void path_spell(const Path *path, const Tables *tables, bool through_pointer,
                void (*append_name)(GString *, const char *), GString *text,
                size_t gaps[MAX_PATH_PARTS])
{

    for (uint32_t i = 0; i < path->part_count; i++) {
        const PathPart *part = &path->parts[i];
        bool is_fortran = tables->types.rows[part->type].flags & TYPE_FORTRAN;
        if (part->member) {
            StringId name = tables->members.rows[part->member].name;
            if (!name)
                continue;
            g_string_append(text, is_fortran ? "%" : through_pointer ? "->" : ".");
            append_name(text, tables_string(tables, name));
            through_pointer = false;
            continue;
        }
        uint32_t rank = 1;
        for (; has_inner_dimension(tables, &path->parts[i]) && !path->parts[i + 1].member; i++)
            rank++;
        for (uint32_t dimension = 0; dimension < rank; dimension++) {
            g_string_append_c(text, dimension ? ',' : is_fortran ? '(' : '[');
            *gaps++ = text->len;
        }
        g_string_append_c(text, is_fortran ? ')' : ']');
    }
}
