#include "debuginfo/pointers/bindings.h"

#include "debuginfo/frame.h"
#include "debuginfo/lists.h"
#include "debuginfo/pointers/pointer-names.h"
#include "debuginfo/pointers/sites.h"

typedef struct {
    Routine *routine;
    Frame *frame;
    const Die *die;
    const Die *function; /* the innermost, inlined or not */
    GArray *ranges;      /* ListEntry; read when a variable needs them */
} Scope;

typedef struct {
    View object;
    bool is_transient; /* it has a location list */
    bool may_be_passed_by_address;
} Local;

static void add_bindings(Scope *scope, Binding binding, const Views *views)
{
    for (unsigned i = 0; i < views->count; i++) {
        int64_t offset = binding.view.offset;
        Binding bound = binding;
        bound.view = views->rows[i];
        bound.view.offset += offset;
        g_array_append_val(scope->routine->bindings, bound);
    }
}

/* A Fortran array whose bounds are unknown gives the type of its elements, but no name. */
static Views views_of_address(const Local *local)
{
    Layout *layout = local->object.layout;
    View view = {.layout = layout, .name = local->object.name, .flags = VIEW_OF_VARIABLE};
    if (layout->kind == LAYOUT_ARRAY && !layout->size)
        view = (View){.layout = layout_target(layout)};
    return (Views){1, {view}};
}

static void add_in_frame(Scope *scope, const Local *local, Extent code, Piece piece)
{
    GArray *places = scope->frame->places;
    bool is_indirect = piece.location.kind == LOCATION_INDIRECT;
    piece.location.kind = LOCATION_MEMORY;
    g_array_set_size(places, 0);
    frame_add_place(scope->frame, (Place){.pc_start = code.start, .pc_end = code.end},
                    piece.location);
    for (unsigned i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        FrameObject object = {{place->pc_start, place->pc_end},
                              place->offset + (place->base_slot ? REALIGNED_FRAME : 0),
                              (int64_t)MIN(piece.size, (uint64_t)local->object.layout->size),
                              local->object};
        if (is_indirect || (local->is_transient && object.size == WORD_SIZE)) {
            Views views =
                is_indirect ? views_of_address(local) : views_load(&(Views){1, {local->object}});
            add_bindings(scope, (Binding){object.code, OPERAND_MEMORY, object.frame_offset, {0}},
                         &views);
        } else {
            g_array_append_val(scope->routine->frame_objects, object);
        }
    }
}

static void add_piece(Scope *scope, Local local, Extent code, Piece piece)
{
    Location location = piece.location;
    bool is_register = location.base < REGISTER_COUNT && location.base != REGISTER_STACK_POINTER;
    int64_t offset = (int64_t)location.offset;
    if (piece.start > INT32_MAX || offset != (int32_t)offset)
        return;
    local.object.offset = (int64_t)piece.start;
    Binding binding = {.code = code, .reg = location.base, .view.offset = -offset};
    if (location.kind == LOCATION_VALUE && is_register && piece.size >= WORD_SIZE) {
        Views views = views_load(&(Views){1, {local.object}});
        add_bindings(scope, binding, &views);
    } else if (location.kind == LOCATION_MEMORY && is_register && !offset &&
               local.may_be_passed_by_address && piece.size == WHOLE_VARIABLE) {
        Views views = views_of_address(&local);
        add_bindings(scope, binding, &views);
    } else if (location.kind == LOCATION_MEMORY ||
               (location.kind == LOCATION_INDIRECT && local.may_be_passed_by_address)) {
        add_in_frame(scope, &local, code, piece);
    }
}

static void add_location(Scope *scope, const Local *local, Unit *unit, const ListEntry *entry)
{
    PieceReader pieces = expression_pieces(unit, entry->expression);
    for (Piece piece; expression_next_piece(&pieces, &piece);) {
        if (local->is_transient) {
            add_piece(scope, *local, entry->extent, piece);
            continue;
        }
        if (!scope->ranges)
            scope->ranges = lists_read_ranges(scope->die);
        for (unsigned i = 0; i < scope->ranges->len; i++)
            add_piece(scope, *local, g_array_index(scope->ranges, ListEntry, i).extent, piece);
    }
}

static const char *name_for_users(const Scope *scope, const Die *die)
{
    const char *name = die_name(die);
    if (!pointer_name_is_users(name) ||
        (g_str_equal(name, "this") && sites_is_library(scope->routine->reader, scope->function)))
        return NULL;
    return name;
}

static void read_variable(Scope *scope, const Die *die)
{
    Value location = die_value(die, DW_AT_location);
    if (location.kind == VALUE_NONE)
        return;
    Layout *layout = layout_of_entry(scope->routine->reader, die);
    bool is_by_address = die->tag == DW_TAG_formal_parameter &&
                         (die->ref.unit->root.is_fortran || layout->kind == LAYOUT_STRUCT);
    if (layout->kind < LAYOUT_POINTER && !(is_by_address && layout_is_scalar(layout)))
        return;
    Local local = {
        .object = {layout, name_for_users(scope, die), .flags = VIEW_OF_OBJECT | VIEW_OF_VARIABLE},
        .is_transient = location.kind != VALUE_EXPRESSION,
        .may_be_passed_by_address = is_by_address,
    };
    g_autoptr(GArray) entries = lists_read_locations(location);
    for (unsigned i = 0; i < entries->len; i++)
        add_location(scope, &local, location.unit, &g_array_index(entries, ListEntry, i));
}

static void read_call_site(Routine *routine, const Die *die)
{
    bool is_standard = die->tag == DW_TAG_call_site;
    DieRef callee = die_value(die, is_standard ? DW_AT_call_origin : DW_AT_abstract_origin).target;
    if (!callee.unit)
        return;
    uint64_t after = die_value(die, is_standard ? DW_AT_call_return_pc : DW_AT_low_pc).number;
    g_hash_table_insert(routine->call_sites, GSIZE_TO_POINTER(after),
                        g_memdup2(&callee, sizeof callee));
}

static void read_children(Scope *scope, const Die *parent, unsigned depth)
{
    if (notices_too_deep(scope->routine->reader->notices, depth))
        return;
    for (g_auto(Die) child = die_first_child(parent); child.handle; die_advance(&child)) {
        if (child.tag == DW_TAG_variable || child.tag == DW_TAG_formal_parameter) {
            read_variable(scope, &child);
        } else if (child.tag == DW_TAG_call_site || child.tag == DW_TAG_GNU_call_site) {
            read_call_site(scope->routine, &child);
        } else if (child.tag == DW_TAG_GNU_formal_parameter_pack) {
            read_children(scope, &child, depth + 1);
        } else if (sites_is_scope(&child)) {
            Scope inner = {scope->routine, scope->frame, &child, scope->function, NULL};
            if (child.tag == DW_TAG_inlined_subroutine)
                inner.function = &child;
            read_children(&inner, &child, depth + 1);
            g_clear_pointer(&inner.ranges, g_array_unref);
        }
    }
}

void bindings_read(Routine *routine, const Die *function)
{
    g_auto(Frame) frame;
    frame_init(&frame, routine->reader, function);
    Scope scope = {routine, &frame, function, function, routine->ranges};
    read_children(&scope, function, 0);
    routine->realignment = frame.realignment;
}
