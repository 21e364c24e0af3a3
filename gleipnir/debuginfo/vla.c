#include "debuginfo/vla.h"

#include "debuginfo/lists.h"
#include "debuginfo/types.h"

/* A number that the function computes: location.base + location.offset, or what is stored there. */
typedef struct {
    Location location;
    uint32_t load_size;
} Quantity;

typedef Quantity Meaning(const Unit *unit, Bytes expression);

/* What an expression leaves on the stack. */
static Quantity result_of(Location location)
{
    if (location.kind == LOCATION_INDIRECT)
        return (Quantity){location, WORD_SIZE};
    return location.kind == LOCATION_MEMORY ? (Quantity){location, 0} : (Quantity){0};
}

static Quantity as_address(const Unit *unit, Bytes expression)
{
    return result_of(expression_location(unit, expression));
}

static Quantity as_length(const Unit *unit, Bytes expression)
{
    return result_of(expression_low_half(unit, expression));
}

static Quantity as_variable_with_length(const Unit *unit, Bytes expression)
{
    Location location = expression_low_half(unit, expression);
    if (location.kind == LOCATION_MEMORY)
        return (Quantity){location, sizeof(uint32_t)};
    return location.kind == LOCATION_VALUE ? (Quantity){location, 0} : (Quantity){0};
}

/* `stays`: the quantity is there for the rest of the scope. */
static void add_capture(Frame *frame, uint64_t pc, uint32_t slot, Quantity quantity, bool stays)
{
    Capture capture = {.pc = pc,
                       .slot = slot,
                       .reg = quantity.location.base,
                       .offset = (int64_t)quantity.location.offset,
                       .load_size = quantity.load_size,
                       .steady = stays && quantity.load_size};
    g_array_append_val(frame->captures, capture);
}

static bool make_capturable(Frame *frame, Quantity *quantity)
{
    if (quantity->location.kind == LOCATION_UNKNOWN)
        return false;
    if (quantity->load_size)
        return frame_address_in_code(frame, &quantity->location);
    return quantity->location.base < REGISTER_COUNT;
}

/* A single location does not say from where on it is valid, so find the stores that fill it. */
static uint64_t capture_after_stores(Frame *frame, uint32_t slot, Quantity quantity,
                                     const GArray *scope)
{
    g_autoptr(GArray) pcs = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (unsigned i = 0; quantity.load_size && i < scope->len; i++) {
        Extent range = g_array_index(scope, ListEntry, i).extent;
        Bytes code = elf_file_loaded_at(frame->reader->file, range.start);
        amd64_find_stores(bytes_slice(code, 0, range.end - range.start), range.start,
                          quantity.location.base, (int64_t)quantity.location.offset, pcs);
    }
    /* With several, the word also holds something else. */
    if (pcs->len != 1)
        return 0;
    add_capture(frame, g_array_index(pcs, uint64_t, 0), slot, quantity, true);
    return g_array_index(pcs, uint64_t, 0);
}

/* The range of the function's code that holds pc, or an empty one. */
static Extent code_around(const Frame *frame, uint64_t pc)
{
    for (unsigned i = 0; i < frame->ranges->len; i++)
        if (extent_holds(g_array_index(frame->ranges, ListEntry, i).extent, pc))
            return g_array_index(frame->ranges, ListEntry, i).extent;
    return (Extent){0};
}

/* Whether the list ends the scope where this entry is. In between, it may prefer a register. */
static bool is_home(const GArray *entries, const ListEntry *entry, const GArray *scope)
{
    const ListEntry *last = &g_array_index(entries, ListEntry, entries->len - 1);
    for (unsigned i = 0; i < scope->len; i++)
        if (g_array_index(scope, ListEntry, i).extent.end > last->extent.end)
            return false;
    return entry->expression.size == last->expression.size &&
           memcmp(entry->expression.data, last->expression.data, last->expression.size) == 0;
}

/* Gives the pc at which the quantity is first known, or 0 if it cannot be captured there. The
 * quantity keeps its value while the array lives, so one capture after each definition is enough,
 * and only a list's first entry is sure to follow one. */
static uint64_t capture(Frame *frame, uint32_t slot, Value where, Meaning *meaning,
                        const GArray *scope)
{
    g_autoptr(GArray) entries = lists_read_locations(where);
    uint64_t first = 0;
    for (unsigned i = 0; i < entries->len && (i == 0 || first); i++) {
        const ListEntry *entry = &g_array_index(entries, ListEntry, i);
        Quantity quantity = meaning(where.unit, entry->expression);
        if (!make_capturable(frame, &quantity))
            continue;
        if (where.kind == VALUE_EXPRESSION)
            return capture_after_stores(frame, slot, quantity, scope);
        if (extent_is_empty(code_around(frame, entry->extent.start)))
            continue;
        add_capture(frame, entry->extent.start, slot, quantity, is_home(entries, entry, scope));
        if (i == 0)
            first = entry->extent.start;
    }
    return first;
}

static bool capture_length(Frame *frame, uint32_t slot, Value bound, const GArray *scope,
                           uint64_t allocated_at)
{
    if (bound.kind == VALUE_EXPRESSION)
        return capture(frame, slot, bound, as_length, scope);
    g_auto(Die) holder = die_open(bound.target);
    if (types_size(frame->reader, types_of_variable(frame->reader, &holder)) < sizeof(uint32_t))
        return false;
    Value where = die_value(&holder, DW_AT_location);
    Quantity quantity = as_variable_with_length(where.unit, where.expression);
    if (quantity.load_size || !make_capturable(frame, &quantity))
        return capture(frame, slot, where, as_variable_with_length, scope);
    /* One register holds it throughout. */
    add_capture(frame, allocated_at, slot, quantity, false);
    return true;
}

/* gcc often loses the length, but an array ends where the stack did before it was allocated. If a
 * later allocation is mistaken for the array's, the place is merely empty. */
static bool capture_end(Frame *frame, uint32_t slot, uint64_t allocated_at)
{
    uint64_t start = code_around(frame, allocated_at).start;
    Bytes code = elf_file_loaded_at(frame->reader->file, start);
    uint64_t pc =
        start ? amd64_find_last_alloca(bytes_slice(code, 0, allocated_at - start), start) : 0;
    if (pc)
        add_capture(frame, pc, slot, (Quantity){.location.base = REGISTER_STACK_POINTER}, false);
    return pc;
}

void vla_add_places(Frame *frame, const Die *die, uint32_t variable, const GArray *scope)
{
    const Tables *tables = frame->reader->tables;
    Type array = tables->types.rows[tables->variables.rows[variable].type];
    DynamicLength length = types_dynamic_length(frame->reader, die);
    Place place = {.variable = variable,
                   .base_slot = frame->slot_count + 1,
                   .count_slot = frame->slot_count + 2,
                   .count_bias = length.bias,
                   .size = types_size(frame->reader, array.element)};

    unsigned earlier_captures = frame->captures->len;
    uint64_t allocated_at =
        capture(frame, place.base_slot, die_value(die, DW_AT_location), as_address, scope);
    if (!allocated_at ||
        !capture_length(frame, place.count_slot, length.bound, scope, allocated_at))
        place.flags = PLACE_HAS_END;
    if (place.flags && !capture_end(frame, place.count_slot, allocated_at)) {
        g_array_set_size(frame->captures, earlier_captures);
        return;
    }
    frame->slot_count += 2;

    for (unsigned i = 0; i < scope->len; i++) {
        /* Before the allocation, the slots describe the array of the last time round a loop. */
        Extent range = g_array_index(scope, ListEntry, i).extent;
        place.pc_start = MAX(range.start, allocated_at);
        place.pc_end = range.end;
        if (place.pc_start < place.pc_end)
            g_array_append_val(frame->places, place);
    }
}
