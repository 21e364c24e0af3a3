#include "tool/anchors.h"

#include "tool/accesses.h"
#include "tool/captures.h"
#include "tool/descriptors.h"
#include "tool/options.h"
#include "tool/watches.h"

/* The top half of an anchor's address. No program can use it: it is not canonical. */
#define ANCHOR_TAG 0xa7c5911eULL

void anchor_add(IRSB *out, const Anchor *anchor)
{
    ULong code = ANCHOR_TAG << 32 | anchor->kind << 24 | anchor->flags << 16 | anchor->size;
    IRExpr *value = anchor->value;
    if (anchor->guard) {
        code |= STEP_GUARDED << 16;
        value = ir_assign(out, IRExpr_ITE(anchor->guard, value, ir_word(ABSENT_ADDRESS)));
    }
    ir_store(out, ir_word(code), value);
}

Bool anchor_read(const IRStmt *statement, Anchor *anchor)
{
    if (statement->tag != Ist_Store)
        return False;
    const IRExpr *address = statement->Ist.Store.addr;
    if (address->tag != Iex_Const || address->Iex.Const.con->Ico.U64 >> 32 != ANCHOR_TAG)
        return False;
    UInt code = address->Iex.Const.con->Ico.U64;
    *anchor =
        (Anchor){code >> 24, code >> 16 & 0xff, code & 0xffff, statement->Ist.Store.data, NULL};
    return True;
}

typedef struct {
    const IRSB *in;
    IRSB *out;
    Values values;
    Sum stack_pointer;
    Bool switched_stack;
} Walk;

static void anchor_captures(IRSB *out, Addr pc)
{
    const FunctionAnswer *function = captures_around(pc);
    for (UInt i = 0; function && i < function->count; i++) {
        const CaptureRequest *capture = &function->captures[i];
        if (capture->pc != pc)
            continue;
        IRExpr *value = ir_get(out, amd64_offset_of_dwarf_register(capture->reg));
        value = ir_add(out, value, capture->offset);
        if (capture->load_size == 8)
            value = ir_load(out, Ity_I64, value);
        else if (capture->load_size == 4)
            value = ir_assign(out, IRExpr_Unop(Iop_32Uto64, ir_load(out, Ity_I32, value)));
        anchor_add(out, &(Anchor){STEP_CAPTURE, 0, capture->slot, value, NULL});
    }
}

static void anchor_stack_switch(IRSB *out)
{
    anchor_add(out, &(Anchor){STEP_STACK_SWITCH, 0, 0, ir_get(out, GUEST_OFFSET(RSP)), NULL});
}

static Bool may_fault(const IRExpr *value, Shape shape)
{
    if (value->tag == Iex_Load)
        return shape != SHAPE_REGISTER_BIT;
    return shape == SHAPE_DIVIDE && value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivU32 &&
           value->Iex.Binop.op <= Iop_DivModU32to32;
}

/* Returns whether the statement writes the stack pointer. */
static Bool copy_statement(Walk *walk, IRStmt *statement, Shape shape)
{
    Bool is_fallible = statement->tag == Ist_WrTmp && may_fault(statement->Ist.WrTmp.data, shape);
    /* Unlike a load, a division has no anchor before it yet. */
    if (is_fallible && statement->Ist.WrTmp.data->tag != Iex_Load)
        anchor_add(walk->out, &(Anchor){ANCHOR_KEEP, 0, True, ir_word(0), NULL});
    addStmtToIRSB(walk->out, statement);
    if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_OFFSET(RSP) &&
        typeOfIRExpr(walk->in->tyenv, statement->Ist.Put.data) == Ity_I64) {
        walk->stack_pointer = values_sum(&walk->values, statement->Ist.Put.data);
        return True;
    }
    if (statement->tag != Ist_WrTmp)
        return False;
    const IRExpr *value = statement->Ist.WrTmp.data;
    IRExpr *result = IRExpr_RdTmp(statement->Ist.WrTmp.tmp);
    if (value->tag == Iex_Get && value->Iex.Get.offset == GUEST_OFFSET(RSP))
        walk->stack_pointer = values_sum(&walk->values, result);
    if (is_fallible) {
        if (typeOfIRExpr(walk->in->tyenv, value) == Ity_I128)
            result = ir_assign(walk->out, IRExpr_Unop(Iop_128to64, result));
        anchor_add(walk->out, &(Anchor){ANCHOR_KEEP, 0, value->tag != Iex_Load, result, NULL});
    }
    return False;
}

/* The statements [first, end) follow the instruction's mark. */
static void anchor_instruction(Walk *walk, Addr pc, const Decoded *decoded, Int first, Int end)
{
    static Accesses accesses;
    accesses_find(&accesses, walk->in, first, end, &walk->values, decoded);
    anchor_captures(walk->out, pc);

    Bool wrote_stack_pointer = False;
    UInt next = 0;
    for (Int i = first; i < end; i++) {
        if (next < accesses.count && accesses.list[next].statement == i) {
            Access *access = &accesses.list[next++];
            if (access->address.term_count &&
                sums_move_together(&access->address, &walk->stack_pointer))
                access->anchor.flags |= STEP_NEAR_SP;
            access_anchor(walk->out, access, &walk->values, decoded);
        }
        wrote_stack_pointer |= copy_statement(walk, walk->in->stmts[i], decoded->shape);
        if (options.values && next && accesses.list[next - 1].last_statement == i)
            access_anchor_value(walk->out, &accesses.list[next - 1]);
    }
    if (wrote_stack_pointer && decoded->shape == SHAPE_STACK_SWITCH) {
        anchor_stack_switch(walk->out);
        walk->switched_stack = True;
    }
}

static void copy_statements(Walk *walk, Int first, Int end)
{
    for (Int i = first; i < end; i++)
        addStmtToIRSB(walk->out, walk->in->stmts[i]);
}

/* Fortran's markers are subroutines. The call of one stands for the marker, and is not made. */
static UInt fortran_marker_called(const IRSB *block, const Decoded *decoded)
{
    if (decoded->shape != SHAPE_CALL || block->next->tag != Iex_Const)
        return 0;
    UInt watch = watch_at(block->next->Iex.Const.con->Ico.U64);
    return watch >= WATCH_FORTRAN_MARKER ? watch : 0;
}

static void watch_descriptor_store(Walk *walk, Int first, Int end)
{
    for (Int i = first; i < end; i++)
        if (walk->in->stmts[i]->tag == Ist_Store)
            descriptor_add_store_hook(walk->out, walk->in->stmts[i]->Ist.Store.addr);
}

static IRSB *end_at_marker(IRSB *out, UInt code, Addr next)
{
    anchor_add(out, &(Anchor){ANCHOR_MARKER, 0, code, ir_word(0), NULL});
    out->next = ir_word(next);
    out->jumpkind = Ijk_Yield; /* neither chased nor unrolled; undone later */
    return out;
}

IRSB *anchor_block(IRSB *in, Bool traced)
{
    Walk walk = {.in = in, .out = deepCopyIRSBExceptStmts(in)};
    if (traced)
        walk.values = values_of(in);

    Int at = ir_next_instruction(in, 0);
    copy_statements(&walk, 0, at);
    while (at < in->stmts_used) {
        Int end = ir_next_instruction(in, at + 1);
        Addr pc = in->stmts[at]->Ist.IMark.addr;
        UInt length = in->stmts[at]->Ist.IMark.len;
        Decoded decoded = amd64_decode(pc, length);
        UInt watch = watch_at(pc);
        UInt called = fortran_marker_called(in, &decoded);
        /* Reached by a tail call or through the PLT, it acts at its first instruction. */
        UInt entered = watch >= WATCH_FORTRAN_MARKER ? watch : 0;
        if (called || entered) {
            copy_statements(&walk, at, called ? at + 1 : end);
            if (traced && called)
                anchor_captures(walk.out, pc);
            return end_at_marker(walk.out, called | entered, pc + length);
        }
        copy_statements(&walk, at, traced ? at + 1 : end);
        if (traced)
            anchor_instruction(&walk, pc, &decoded, at + 1, end);
        if (watch == WATCH_DESCRIPTOR_STORE)
            watch_descriptor_store(&walk, at, end);
        if (decoded.shape == SHAPE_MARKER)
            return end_at_marker(walk.out, decoded.marker_code, pc + length);
        at = end;
    }
    /* An exception's landing pops its address off the new stack before it jumps there. */
    if (walk.switched_stack && in->jumpkind == Ijk_Boring && in->next->tag != Iex_Const)
        anchor_stack_switch(walk.out);
    return walk.out;
}
