/* Relates the registers that a function's locations count from to its CFA or, where call frame
 * information cannot, to a captured value. Collects the function's places and captures. */
#ifndef GLEIPNIR_DEBUGINFO_FRAME_H
#define GLEIPNIR_DEBUGINFO_FRAME_H

#include "debuginfo/expression.h"
#include "debuginfo/reader.h"

typedef struct {
    Reader *reader;
    GArray *ranges;   /* ListEntry: the function's code */
    Location base;    /* DW_AT_frame_base */
    GArray *cfa_rows; /* CfaRow; NULL until a location counts from a register */
    Realignment realignment;
    uint32_t register_slots[REGISTER_COUNT];
    uint32_t slot_count;
    GArray *places;   /* Place */
    GArray *captures; /* Capture */
} Frame;

void frame_init(Frame *frame, Reader *reader, const Die *function);
void frame_deinit(Frame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Frame, frame_deinit)

/* Adds the place with the slot and offset that location means, unless that is outside the frame. */
void frame_add_place(Frame *frame, Place place, Location location);

/* Rewrites location to count from the register that the function's code would use. False unless
 * it is in the frame, and that register stays put after the prologue. */
bool frame_address_in_code(Frame *frame, Location *location);

#endif
