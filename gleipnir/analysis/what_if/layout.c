#include "analysis/what_if/layout.h"

#include "names/typing.h"

enum {
    POINTER_BYTES = 8,
    MAX_UNITS = 500,
    /* Bounds the walk through a type's parts, which in a damaged trace need not end. */
    MAX_VISITS = 100000,
    MAX_DEPTH = 64
};

static uint64_t alignment_of(const Tables *tables, uint32_t id, unsigned depth, unsigned *visits)
{
    const Type *type = &tables->types.rows[id];
    if (depth == MAX_DEPTH || ++*visits > MAX_VISITS || !type->size)
        return 1;
    if (type->kind == TYPE_ARRAY)
        return alignment_of(tables, type->element, depth + 1, visits);
    if (!type->member_count) {
        const char *name = tables_string(tables, type->name);
        uint64_t size = MAX(type->size / (strstr(name, "complex") ? 2 : 1), 1);
        return MIN(size & -size, *name && type->kind == TYPE_SCALAR ? 16U : 8U);
    }
    uint64_t most = MAX(type->alignment, 1);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const Member *member = &tables->members.rows[type->first_member + i];
        uint64_t natural = alignment_of(tables, member->type, depth + 1, visits);
        most = MAX(most, MAX(member->alignment, natural));
    }
    return most;
}

static void add_member(Layout *layout, uint32_t id, unsigned *visits)
{
    const Tables *tables = layout->tables;
    const Member *member = &tables->members.rows[id];
    const Type *type = &tables->types.rows[member->type];
    Unit unit = {.name = tables_string(tables, member->name),
                 .first_member = id,
                 .old_offset = member->bit_offset / 8,
                 .alignment = alignment_of(tables, member->type, 0, visits),
                 .asked_alignment = member->alignment,
                 .rank = layout->units->len};
    unit.is_pinned =
        member->name ? g_str_has_prefix(unit.name, "_vptr") : type->name && !member->bit_size;
    if (!(member->bit_size && layout->units->len && member[-1].bit_size))
        g_array_append_val(layout->units, unit);
    Unit *last = layout_unit(layout, layout->units->len - 1);
    uint64_t end = member->bit_size ? (member->bit_offset + member->bit_size + 7) / 8
                                    : unit.old_offset + type->size;
    last->member_count++;
    last->size = end - last->old_offset;
    last->alignment = MAX(last->alignment, unit.alignment);
}

static int compare_units(const void *left, const void *right)
{
    const Unit *a = left;
    const Unit *b = right;
    return a->part != b->part ? (int)(a->part - b->part) : (int)(a->rank - b->rank);
}

/* Places the units from the n-th on that share its part. Returns the next. */
static unsigned place_part(Layout *layout, unsigned n)
{
    uint32_t part = layout_unit(layout, n)->part;
    uint64_t size = 0;
    uint64_t alignment = part ? 1 : MAX(layout->asked_alignment, 1);
    for (; n < layout->units->len && layout_unit(layout, n)->part == part; n++) {
        Unit *unit = layout_unit(layout, n);
        uint64_t needed = MAX(unit->alignment, unit->asked_alignment);
        unit->offset = round_up(size, needed);
        unit->rank = n;
        size = unit->offset + unit->size;
        alignment = MAX(alignment, needed);
    }
    if (!part && layout->is_linked && !layout->is_soa && n < layout->units->len) {
        layout->link_offset = round_up(size, POINTER_BYTES);
        size = layout->link_offset + POINTER_BYTES;
        alignment = MAX(alignment, POINTER_BYTES);
    }
    size = round_up(size + (part ? 0 : layout->padding), alignment);
    g_array_append_val(layout->part_sizes, size);
    layout->alignment = part ? layout->alignment : alignment;
    return n;
}

static void place_units(Layout *layout)
{
    g_array_sort(layout->units, compare_units);
    g_array_set_size(layout->part_sizes, 0);
    for (unsigned n = 0; n < layout->units->len;)
        n = place_part(layout, n);
}

Layout *layout_new(const Tables *tables, uint32_t type)
{
    const Type *row = &tables->types.rows[type];
    if (row->kind != TYPE_STRUCT || !row->size || !row->member_count ||
        row->member_count > MAX_UNITS || type_is_flexible(tables, type))
        return NULL;
    g_autoptr(Layout) layout = g_new0(Layout, 1);
    layout->tables = tables;
    layout->type = *row;
    layout->units = g_array_new(FALSE, FALSE, sizeof(Unit));
    layout->part_sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    layout->asked_alignment = row->alignment;
    unsigned visits = 0;
    for (uint32_t i = 0; i < row->member_count; i++)
        add_member(layout, row->first_member + i, &visits);
    place_units(layout);
    for (unsigned n = 0; n < layout->units->len; n++)
        if (layout_unit(layout, n)->offset != layout_unit(layout, n)->old_offset)
            return NULL;
    return layout_size(layout, 0) == row->size ? g_steal_pointer(&layout) : NULL;
}

void layout_free(Layout *layout)
{
    g_array_unref(layout->units);
    g_array_unref(layout->part_sizes);
    g_free(layout);
}

static Unit *find_unit(const Layout *layout, const Change *change, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned n = 0; n < layout->units->len; n++) {
        Unit *unit = layout_unit(layout, n);
        for (uint32_t i = 0; i < unit->member_count && *unit->name && !unit->is_pinned; i++) {
            const char *own = tables_string(
                layout->tables, layout->tables->members.rows[unit->first_member + i].name);
            if (strcmp(own, name) == 0)
                return unit;
            g_string_append_printf(names, "%s %s", names->len ? "," : "", own);
        }
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "'%s': %s has no member '%s' to move; it has%s", change->text, change->subject,
                name, names->str);
    return NULL;
}

/* The listed members go first, after what is pinned. */
static bool change_members(Layout *layout, const Change *change, uint32_t line_bytes,
                           GError **error)
{
    bool moves = change->verb != CHANGE_SEPARATE;
    unsigned listed = g_strv_length(change->members);
    for (unsigned n = 0; moves && n < layout->units->len; n++) {
        Unit *unit = layout_unit(layout, n);
        unit->rank += unit->is_pinned ? 0 : MAX_UNITS + listed;
        if (change->verb == CHANGE_SPLIT)
            unit->part = !unit->is_pinned;
    }
    for (unsigned i = 0; i < listed; i++) {
        Unit *unit = find_unit(layout, change, change->members[i], error);
        if (!unit)
            return false;
        if (moves)
            unit->rank = MAX_UNITS + i;
        else
            unit->asked_alignment = MAX(unit->asked_alignment, line_bytes);
        if (change->verb == CHANGE_SPLIT)
            unit->part = 0;
    }
    return true;
}

bool layout_change(Layout *layout, const Change *change, uint32_t line_bytes, GError **error)
{
    if (change->verb == CHANGE_SOA) {
        layout->is_soa = true;
    } else if (change->verb == CHANGE_PAD) {
        layout->padding += change->numbers[0];
    } else if (change->verb == CHANGE_ALIGN) {
        layout->asked_alignment = MAX(layout->asked_alignment, change->numbers[0]);
    } else if (!change_members(layout, change, line_bytes, error)) {
        return false;
    }
    for (unsigned n = 0; layout->is_soa && n < layout->units->len; n++)
        layout_unit(layout, n)->part = n;
    place_units(layout);
    return true;
}
