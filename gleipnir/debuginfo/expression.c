#include "debuginfo/expression.h"

/* What an expression has computed so far. */
typedef struct {
    Location location;
    bool has_constant; /* on top of the stack, above any location */
    uint64_t constant;
    bool is_lost; /* it did something that we do not follow */
} State;

static void push_location(State *state, LocationKind kind, unsigned base, uint64_t offset)
{
    state->is_lost |= state->location.kind != LOCATION_UNKNOWN || state->has_constant;
    state->location = (Location){kind, base, offset};
}

static void push_register(State *state, LocationKind kind, uint64_t reg, int64_t offset)
{
    state->is_lost |= reg >= REGISTER_COUNT;
    push_location(state, kind, reg, offset);
}

static void push_constant(State *state, uint64_t constant)
{
    state->is_lost |= state->has_constant;
    state->has_constant = true;
    state->constant = constant;
}

static uint64_t pop_constant(State *state)
{
    state->is_lost |= !state->has_constant;
    state->has_constant = false;
    return state->constant;
}

static void add(State *state, uint64_t addend)
{
    LocationKind kind = state->location.kind;
    state->is_lost |= state->has_constant || kind == LOCATION_UNKNOWN ||
                      kind == LOCATION_INDIRECT || kind == LOCATION_VALUE;
    state->location.offset += addend;
}

static void reinterpret(State *state, LocationKind kind)
{
    state->is_lost |= state->location.kind != LOCATION_MEMORY;
    state->location.kind = kind;
}

/* Moves past an operation that we do not follow, so that later pieces can still be read. */
static void skip_operands(PieceReader *reader, unsigned operation)
{
    Cursor *cursor = &reader->cursor;
    switch (operation) {
    case DW_OP_pick:
    case DW_OP_deref_size:
        cursor_bytes(cursor, 1);
        break;
    case DW_OP_GNU_parameter_ref:
        cursor_bytes(cursor, 4);
        break;
    case DW_OP_implicit_value:
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        cursor_bytes(cursor, cursor_uleb(cursor));
        break;
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
        cursor_bytes(cursor, reader->unit->offset_size);
        cursor_sleb(cursor);
        break;
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type:
        cursor_uleb(cursor);
        cursor_uleb(cursor);
        break;
    case DW_OP_convert:
    case DW_OP_GNU_convert:
        cursor_uleb(cursor);
        break;
    default: {
        bool has_none = (operation >= DW_OP_dup && operation <= DW_OP_xor) ||
                        (operation >= DW_OP_eq && operation <= DW_OP_ne);
        if (!has_none)
            *cursor = (Cursor){.failed = true};
    }
    }
}

static bool run_numbered_operation(Cursor *cursor, State *state, unsigned operation)
{
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
        push_constant(state, operation - DW_OP_lit0);
    } else if (operation >= DW_OP_reg0 && operation <= DW_OP_reg31) {
        push_register(state, LOCATION_VALUE, operation - DW_OP_reg0, 0);
    } else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
        push_register(state, LOCATION_MEMORY, operation - DW_OP_breg0, cursor_sleb(cursor));
    } else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        unsigned size = 1U << (operation - DW_OP_const1u) / 2;
        bool is_signed = (operation - DW_OP_const1u) % 2;
        push_constant(state, is_signed ? (uint64_t)cursor_signed(cursor, size)
                                       : cursor_unsigned(cursor, size));
    } else {
        return false;
    }
    return true;
}

/* Moves past `const1u 32, shl, const1u 32, shra` or `shr`, which leave the low half as it is. */
static bool skip_widening(Cursor *cursor)
{
    static const uint8_t shifts[] = {DW_OP_const1u, 32, DW_OP_shl, DW_OP_const1u, 32};
    Cursor ahead = *cursor;
    Bytes bytes = cursor_bytes(&ahead, sizeof shifts);
    uint64_t last = cursor_unsigned(&ahead, 1);
    if ((last != DW_OP_shra && last != DW_OP_shr) || memcmp(bytes.data, shifts, sizeof shifts) != 0)
        return false;
    *cursor = ahead;
    return true;
}

static void run_operation(PieceReader *reader, State *state, unsigned operation)
{
    Cursor *cursor = &reader->cursor;
    if (run_numbered_operation(cursor, state, operation))
        return;
    switch (operation) {
    case DW_OP_addr:
        push_location(state, LOCATION_STATIC, 0, cursor_unsigned(cursor, WORD_SIZE));
        break;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        push_location(state, LOCATION_STATIC, 0,
                      unit_indexed_address(reader->unit, cursor_uleb(cursor)));
        break;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        push_constant(state, unit_indexed_address(reader->unit, cursor_uleb(cursor)));
        break;
    case DW_OP_constu:
    case DW_OP_consts:
        push_constant(state, cursor_leb(cursor, operation == DW_OP_consts));
        break;
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
        push_location(state, LOCATION_THREAD, 0, pop_constant(state));
        break;
    case DW_OP_regx:
        push_register(state, LOCATION_VALUE, cursor_uleb(cursor), 0);
        break;
    case DW_OP_fbreg:
        push_location(state, LOCATION_MEMORY, BASE_FRAME, cursor_sleb(cursor));
        break;
    case DW_OP_call_frame_cfa:
        push_location(state, LOCATION_MEMORY, BASE_CFA, 0);
        break;
    case DW_OP_plus_uconst:
        add(state, cursor_uleb(cursor));
        break;
    case DW_OP_plus:
        add(state, pop_constant(state));
        break;
    case DW_OP_minus:
        add(state, -pop_constant(state));
        break;
    case DW_OP_deref:
        reinterpret(state, LOCATION_INDIRECT);
        break;
    case DW_OP_stack_value:
        reinterpret(state, LOCATION_VALUE);
        break;
    case DW_OP_GNU_uninit:
        break;
    default:
        state->is_lost = true;
        skip_operands(reader, operation);
    }
}

PieceReader expression_pieces(const Unit *unit, Bytes expression)
{
    return (PieceReader){.unit = unit, .cursor = cursor_at(expression, 0)};
}

static void end_piece(PieceReader *reader, State *state, unsigned operation, Piece *piece)
{
    uint64_t bits = cursor_uleb(&reader->cursor);
    if (operation == DW_OP_piece)
        bits *= 8;
    else
        state->is_lost |= cursor_uleb(&reader->cursor) != 0;
    state->is_lost |= bits % 8 || reader->bits_done % 8;
    piece->size = bits / 8;
    reader->bits_done += bits;
}

bool expression_next_piece(PieceReader *reader, Piece *piece)
{
    if (!reader->cursor.rest.size)
        return false;
    State state = {0};
    *piece = (Piece){.start = reader->bits_done / 8, .size = WHOLE_VARIABLE};
    while (reader->cursor.rest.size && piece->size == WHOLE_VARIABLE) {
        if (reader->wants_low_half && skip_widening(&reader->cursor))
            continue;
        unsigned operation = cursor_unsigned(&reader->cursor, 1);
        if (operation == DW_OP_piece || operation == DW_OP_bit_piece)
            end_piece(reader, &state, operation, piece);
        else
            run_operation(reader, &state, operation);
    }
    if (!state.is_lost && !state.has_constant)
        piece->location = state.location;
    return !reader->cursor.failed;
}

static Location whole_location(PieceReader reader)
{
    Piece piece;
    bool is_whole = expression_next_piece(&reader, &piece) && piece.size == WHOLE_VARIABLE;
    return is_whole ? piece.location : (Location){0};
}

Location expression_location(const Unit *unit, Bytes expression)
{
    return whole_location(expression_pieces(unit, expression));
}

Location expression_low_half(const Unit *unit, Bytes expression)
{
    PieceReader reader = expression_pieces(unit, expression);
    reader.wants_low_half = true;
    return whole_location(reader);
}

Location die_location(const Die *die, unsigned attribute)
{
    return expression_location(die->ref.unit, die_value(die, attribute).expression);
}
