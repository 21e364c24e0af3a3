#include "debuginfo/locals.h"

#include "debuginfo/aliases.h"
#include "debuginfo/frame.h"
#include "debuginfo/lines.h"
#include "debuginfo/lists.h"
#include "debuginfo/types.h"
#include "debuginfo/vla.h"

typedef struct {
    const Die *die;
    GArray *ranges; /* ListEntry; read when a variable needs them */
    unsigned depth;
    bool is_inlined;
} Scope;

static GArray *ranges_of(Scope *scope)
{
    if (!scope->ranges)
        scope->ranges = lists_read_ranges(scope->die);
    return scope->ranges;
}

/* All inlined copies of a variable share one row, unless their types differ. */
static void *identity_of(const Die *die)
{
    DieRef origin = die_value(die, DW_AT_abstract_origin).target;
    return die_key(origin.unit && !die_value(die, DW_AT_type).kind ? origin : die->ref);
}

static uint32_t variable_of(Reader *reader, const Die *die)
{
    void *key = identity_of(die);
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->locals, key));
    if (known)
        return known;
    const char *name = die_name(die);
    /* gfortran gives the storage of an automatic array a second name, such as A.3. */
    if (!name || strchr(name, '.') ||
        (die_inherited(die, DW_AT_artificial).number && !g_str_equal(name, "this")))
        return 0;
    uint32_t type = types_of_variable(reader, die);
    if (!type)
        return 0;

    SourceLine declaration = lines_of_declaration(reader, die);
    Variable variable = {.name = tables_intern(reader->tables, name),
                         .type = type,
                         .storage = STORAGE_LOCAL,
                         .file = declaration.file,
                         .line = declaration.line,
                         .size = types_size(reader, type)};
    uint32_t id = tables_add_variables(reader->tables, &variable);
    g_hash_table_insert(reader->locals, key, GUINT_TO_POINTER(id));
    return id;
}

static void add_piece(Frame *frame, Scope *scope, Extent validity, Piece piece, uint32_t flags)
{
    const GArray *ranges = ranges_of(scope);
    for (unsigned i = 0; i < ranges->len; i++) {
        Extent range = extent_intersect(validity, g_array_index(ranges, ListEntry, i).extent);
        Place place = {.flags = flags,
                       .pc_start = range.start,
                       .pc_end = range.end,
                       .size = piece.size,
                       .piece_offset = piece.start};
        if (!extent_is_empty(range))
            frame_add_place(frame, place, piece.location);
    }
}

/* Gives the new places their variable and size, or drops them. */
static void complete_places(Frame *frame, unsigned first, uint32_t variable)
{
    uint64_t size = frame->reader->tables->variables.rows[variable].size;
    unsigned kept = first;
    for (unsigned i = first; i < frame->places->len; i++) {
        Place place = g_array_index(frame->places, Place, i);
        if (place.piece_offset >= size || !place.size)
            continue;
        place.variable = variable;
        place.size = MIN(place.size, size - place.piece_offset);
        g_array_index(frame->places, Place, kept++) = place;
    }
    g_array_set_size(frame->places, kept);
}

/* A variable's type and name are read only if it has a place: in optimised code, few do. */
static void read_variable(Frame *frame, Scope *scope, const Die *die)
{
    Value location = die_value(die, DW_AT_location);
    if (location.kind == VALUE_NONE)
        return;
    bool is_parameter = die->tag == DW_TAG_formal_parameter;
    uint32_t flags = location.kind == VALUE_EXPRESSION ? 0 : PLACE_TRANSIENT;
    if (is_parameter && scope->is_inlined)
        flags |= PLACE_MAY_BE_ALIAS;

    unsigned first = frame->places->len;
    bool may_be_array = false;
    g_autoptr(GArray) entries = lists_read_locations(location);
    for (unsigned i = 0; i < entries->len; i++) {
        const ListEntry *entry = &g_array_index(entries, ListEntry, i);
        PieceReader pieces = expression_pieces(location.unit, entry->expression);
        for (Piece piece; expression_next_piece(&pieces, &piece);) {
            LocationKind kind = piece.location.kind;
            may_be_array |= kind == LOCATION_MEMORY || kind == LOCATION_INDIRECT;
            if (kind == LOCATION_MEMORY)
                add_piece(frame, scope, entry->extent, piece, flags);
        }
    }

    bool is_vla =
        may_be_array && !is_parameter && types_dynamic_length(frame->reader, die).is_dynamic;
    if (!is_vla && frame->places->len == first)
        return;
    uint32_t variable = variable_of(frame->reader, die);
    complete_places(frame, first, variable);
    if (is_vla && variable)
        vla_add_places(frame, die, variable, ranges_of(scope));
}

static void read_scope(Frame *frame, Scope scope)
{
    if (notices_too_deep(frame->reader->notices, scope.depth))
        return;
    for (g_auto(Die) child = die_first_child(scope.die); child.handle; die_advance(&child)) {
        Scope inner = {.die = &child, .depth = scope.depth + 1, .is_inlined = scope.is_inlined};
        switch (child.tag) {
        case DW_TAG_variable:
        case DW_TAG_formal_parameter:
            read_variable(frame, &scope, &child);
            break;
        case DW_TAG_GNU_formal_parameter_pack:
            inner.ranges = g_array_ref(ranges_of(&scope));
            read_scope(frame, inner);
            break;
        case DW_TAG_inlined_subroutine:
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
            inner.is_inlined |= child.tag == DW_TAG_inlined_subroutine;
            read_scope(frame, inner);
            break;
        default:
            break;
        }
    }
    g_clear_pointer(&scope.ranges, g_array_unref);
}

static bool uses_slot(const GArray *places, uint32_t slot)
{
    for (unsigned i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        if (place->base_slot == slot || place->count_slot == slot)
            return true;
    }
    return false;
}

static void write_rows(const Frame *frame, Function *function)
{
    Tables *tables = frame->reader->tables;
    uint64_t bias = frame->reader->bias;
    for (unsigned i = 0; i < frame->places->len; i++) {
        Place place = g_array_index(frame->places, Place, i);
        place.pc_start += bias;
        place.pc_end += bias;
        uint32_t id = tables_add_places(tables, &place);
        if (!function->place_count++)
            function->first_place = id;
    }
    for (unsigned i = 0; i < frame->captures->len; i++) {
        Capture capture = g_array_index(frame->captures, Capture, i);
        if (!uses_slot(frame->places, capture.slot))
            continue;
        capture.pc += bias;
        uint32_t id = tables_add_captures(tables, &capture);
        if (!function->capture_count++)
            function->first_capture = id;
    }
}

void locals_read(Reader *reader, const Die *die, Function *function)
{
    g_auto(Frame) frame;
    frame_init(&frame, reader, die);
    read_scope(&frame, (Scope){.die = die});
    aliases_resolve(frame.places);
    write_rows(&frame, function);
}
