#include "debuginfo/frame.h"

#include "debuginfo/cfi.h"
#include "debuginfo/lists.h"

void frame_init(Frame *frame, Reader *reader, const Die *function)
{
    *frame = (Frame){
        .reader = reader,
        .ranges = lists_read_ranges(function),
        .base = die_location(function, DW_AT_frame_base),
        .places = g_array_new(FALSE, FALSE, sizeof(Place)),
        .captures = g_array_new(FALSE, FALSE, sizeof(Capture)),
    };
}

void frame_deinit(Frame *frame)
{
    g_array_unref(frame->ranges);
    g_clear_pointer(&frame->cfa_rows, g_array_unref);
    g_array_unref(frame->places);
    g_array_unref(frame->captures);
}

static const CfaRow *first_row_using(const Frame *frame, uint64_t reg)
{
    for (unsigned i = 0; i < frame->cfa_rows->len; i++)
        if (g_array_index(frame->cfa_rows, CfaRow, i).reg == reg)
            return &g_array_index(frame->cfa_rows, CfaRow, i);
    return NULL;
}

static bool has_frame_pointer(const Frame *frame)
{
    return first_row_using(frame, REGISTER_FRAME_POINTER) ||
           first_row_using(frame, CFA_FROM_EXPRESSION);
}

static void read_layout(Frame *frame)
{
    if (frame->cfa_rows)
        return;
    frame->cfa_rows = g_array_new(FALSE, FALSE, sizeof(CfaRow));
    for (unsigned i = 0; i < frame->ranges->len; i++)
        cfi_read_rows(frame->reader->cfi, g_array_index(frame->ranges, ListEntry, i).extent.start,
                      frame->cfa_rows);
    if (!has_frame_pointer(frame))
        return;
    Extent entry = g_array_index(frame->ranges, ListEntry, 0).extent;
    Bytes code = elf_file_loaded_at(frame->reader->file, entry.start);
    frame->realignment =
        amd64_find_realignment(bytes_slice(code, 0, entry.end - entry.start), entry.start);
}

/* The distance from the stack pointer to the CFA between clang's prologue and any pushes of
 * arguments. clang says where it saved registers once the frame is complete. If it saves none,
 * the frame is complete when it is first fit for a call; a leaf's is complete at its largest. */
static uint64_t settled_stack_depth(const Frame *frame)
{
    uint64_t first_aligned = 0;
    uint64_t deepest = 0;
    for (unsigned i = 0; i < frame->cfa_rows->len; i++) {
        const CfaRow *row = &g_array_index(frame->cfa_rows, CfaRow, i);
        if (row->reg != REGISTER_STACK_POINTER)
            continue;
        if (row->saves_register)
            return row->offset;
        if (!first_aligned && row->offset % CALL_ALIGNMENT == 0)
            first_aligned = row->offset;
        deepest = MAX(deepest, row->offset);
    }
    return first_aligned ? first_aligned : deepest;
}

static uint32_t slot_of_register(Frame *frame, unsigned reg)
{
    if (!frame->register_slots[reg]) {
        frame->register_slots[reg] = ++frame->slot_count;
        Capture capture = {.pc = frame->realignment.settled_at[reg],
                           .slot = frame->slot_count,
                           .reg = reg,
                           .steady =
                               reg != REGISTER_STACK_POINTER || !frame->realignment.pushes_later};
        g_array_append_val(frame->captures, capture);
    }
    return frame->register_slots[reg];
}

static void add_at(Frame *frame, Place place, uint64_t offset)
{
    place.offset = (int64_t)offset;
    g_array_append_val(frame->places, place);
}

/* gcc means the stack pointer as it is at each instruction. */
static void add_at_moving_stack_pointer(Frame *frame, Place place, uint64_t offset)
{
    Extent range = {place.pc_start, place.pc_end};
    for (unsigned i = 0; i < frame->cfa_rows->len; i++) {
        const CfaRow *row = &g_array_index(frame->cfa_rows, CfaRow, i);
        Extent part = extent_intersect(range, row->extent);
        if (row->reg != REGISTER_STACK_POINTER || extent_is_empty(part))
            continue;
        place.pc_start = part.start;
        place.pc_end = part.end;
        add_at(frame, place, offset - row->offset);
    }
}

static bool resolve_frame_base(const Frame *frame, Location *location)
{
    if (location->base != BASE_FRAME)
        return true;
    location->base = frame->base.base;
    location->offset += frame->base.offset;
    return (frame->base.kind == LOCATION_MEMORY || frame->base.kind == LOCATION_VALUE) &&
           location->base != BASE_FRAME;
}

static bool may_point_into_frame(unsigned base)
{
    return base == REGISTER_STACK_POINTER || base == REGISTER_FRAME_POINTER ||
           base == REGISTER_BASE_POINTER;
}

void frame_add_place(Frame *frame, Place place, Location location)
{
    if (location.kind != LOCATION_MEMORY || !resolve_frame_base(frame, &location))
        return;
    unsigned base = location.base;
    if (base == BASE_CFA)
        add_at(frame, place, location.offset);
    if (!may_point_into_frame(base))
        return;

    read_layout(frame);
    const CfaRow *row = first_row_using(frame, base);
    if (frame->realignment.settled_at[base]) {
        place.base_slot = slot_of_register(frame, base);
        add_at(frame, place, location.offset);
    } else if (row && base == REGISTER_FRAME_POINTER) {
        add_at(frame, place, location.offset - row->offset);
    } else if (row && base == REGISTER_STACK_POINTER && !has_frame_pointer(frame)) {
        if (frame->base.base == BASE_CFA)
            add_at_moving_stack_pointer(frame, place, location.offset);
        else
            add_at(frame, place, location.offset - settled_stack_depth(frame));
    }
}

bool frame_address_in_code(Frame *frame, Location *location)
{
    if (!resolve_frame_base(frame, location))
        return false;
    read_layout(frame);
    const CfaRow *row = first_row_using(frame, REGISTER_FRAME_POINTER);
    if (row && location->base == BASE_CFA) {
        location->base = REGISTER_FRAME_POINTER;
        location->offset += row->offset;
    }
    return (row && location->base == REGISTER_FRAME_POINTER) ||
           (location->base != REGISTER_STACK_POINTER && may_point_into_frame(location->base) &&
            frame->realignment.settled_at[location->base]);
}
