/* VEX splits vector operands into lanes, shows a locked update as a load and a compare-and-swap,
 * and borrows the stack for some register operations. This file undoes that. It leaves one thing
 * to the recorder, which has a full decoder: operands of which VEX reads more or less than the
 * processor, such as a shift count in memory. */
#include "tool/accesses.h"

static Bool is_always(const IRExpr *guard)
{
    return guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1;
}

static Anchor access_of_helper(const IRDirty *call)
{
    UInt kind = call->mFx == Ifx_Read    ? STEP_LOAD
                : call->mFx == Ifx_Write ? STEP_STORE
                                         : STEP_MODIFY;
    return (Anchor){kind, 0, call->mSize, call->mAddr, is_always(call->guard) ? NULL : call->guard};
}

/* The value is NULL if the statement makes no access. */
static Anchor access_as_vex_sees_it(const IRTypeEnv *types, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *load = statement->Ist.WrTmp.data;
        if (load->tag != Iex_Load)
            break;
        return (Anchor){STEP_LOAD, 0, sizeofIRType(load->Iex.Load.ty), load->Iex.Load.addr, NULL};
    }
    case Ist_Store: {
        UInt size = sizeofIRType(typeOfIRExpr(types, statement->Ist.Store.data));
        return (Anchor){STEP_STORE, 0, size, statement->Ist.Store.addr, NULL};
    }
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened;
        IRType loaded;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        return (Anchor){STEP_LOAD, 0, sizeofIRType(loaded), load->addr, load->guard};
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        UInt size = sizeofIRType(typeOfIRExpr(types, store->data));
        return (Anchor){STEP_STORE, 0, size, store->addr, store->guard};
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        UInt size = sizeofIRType(typeOfIRExpr(types, swap->dataLo)) * (swap->dataHi ? 2 : 1);
        return (Anchor){STEP_MODIFY, STEP_ATOMIC, size, swap->addr, NULL};
    }
    case Ist_Dirty:
        if (statement->Ist.Dirty.details->mFx != Ifx_None)
            return access_of_helper(statement->Ist.Dirty.details);
        break;
    default:
        break;
    }
    return (Anchor){0};
}

/* Grows `whole` to take in a part whose address moves with it. */
static void absorb(Access *whole, const Access *part)
{
    Long start = VG_MIN((Long)(part->address.offset - whole->address.offset), 0);
    Long end = (Long)(part->address.offset - whole->address.offset) + part->anchor.size;
    whole->anchor.size = VG_MAX(end, (Long)whole->anchor.size) - start;
    whole->address.offset += start;
    whole->anchor.flags |= part->anchor.flags;
    whole->last_statement = part->last_statement;
}

static Bool merge(Access *earlier, const Access *later, Shape shape)
{
    if (shape == SHAPE_STRING || shape == SHAPE_GATHER || shape == SHAPE_CALL ||
        !sums_move_together(&earlier->address, &later->address))
        return False;
    if (shape >= SHAPE_STATE_SAVE && shape <= SHAPE_EXTENDED_STATE_RESTORE) {
        absorb(earlier, later);
        return True;
    }
    if (earlier->anchor.guard || later->anchor.guard)
        return False;
    Bool same_place = earlier->address.offset == later->address.offset &&
                      earlier->anchor.size == later->anchor.size;
    /* An instruction has one memory operand, so two loads, or two stores, are lanes of it. */
    if (earlier->anchor.kind != later->anchor.kind) {
        if (!same_place)
            return False;
        earlier->anchor.kind = STEP_MODIFY;
    }
    absorb(earlier, later);
    return True;
}

void accesses_find(Accesses *found, const IRSB *in, Int first, Int end, const Values *values,
                   const Decoded *decoded)
{
    found->count = 0;
    if (decoded->shape == SHAPE_REGISTER_BIT)
        return;
    for (Int i = first; i < end; i++) {
        Access access = {.anchor = access_as_vex_sees_it(in->tyenv, in->stmts[i]),
                         .statement = i,
                         .last_statement = i};
        if (!access.anchor.value)
            continue;
        access.address = values_sum(values, access.anchor.value);
        UInt earlier = 0;
        while (earlier < found->count && !merge(&found->list[earlier], &access, decoded->shape))
            earlier++;
        if (earlier == found->count) {
            tl_assert(found->count < MAX_INSTRUCTION_ACCESSES);
            found->list[found->count++] = access;
        }
    }
}

/* VEX's address is operand + (bit >> 3). The processor takes the whole word that holds the bit. */
static void widen_bit_to_word(IRSB *out, Anchor *anchor, const Values *values, UInt word_bytes)
{
    const IRExpr *sum = values_definition(values, anchor->value);
    tl_assert(sum->tag == Iex_Binop && sum->Iex.Binop.op == Iop_Add64);
    IRExpr *word = ir_binop(out, Iop_And64, sum->Iex.Binop.arg2, ir_word(-(ULong)word_bytes));
    anchor->value = ir_binop(out, Iop_Add64, sum->Iex.Binop.arg1, word);
    anchor->size = word_bytes;
}

static void guard_gathered_lane(Anchor *anchor, const Values *values)
{
    const IRExpr *choice = values_definition(values, anchor->value);
    if (!anchor->guard && choice->tag == Iex_ITE) {
        anchor->guard = choice->Iex.ITE.cond;
        anchor->value = choice->Iex.ITE.iftrue;
    }
}

static IRExpr *register_has_bit(IRSB *out, Int offset, ULong bit)
{
    return ir_binop(out, Iop_CmpNE64, ir_binop(out, Iop_And64, ir_get(out, offset), ir_word(bit)),
                    ir_word(0));
}

static void anchor_selected_bytes(IRSB *out, IRExpr *start, const Decoded *decoded)
{
    for (UInt i = 0; i < decoded->operand_bytes; i++) {
        Int mask_word = decoded->mask_offset + (Int)(i & ~7U);
        IRExpr *selected = register_has_bit(out, mask_word, 0x80ULL << (i % 8 * 8));
        anchor_add(out, &(Anchor){STEP_STORE, 0, 1, ir_add(out, start, i), selected});
    }
}

/* The size depends on which parts the program asks for in %eax. */
static void anchor_extended_state(IRSB *out, UInt kind, const Anchor *whole)
{
    UInt flags = whole->flags & STEP_NEAR_SP;
    IRExpr *with_avx = register_has_bit(out, GUEST_OFFSET(RAX), EXTENDED_STATE_AVX_BIT);
    IRExpr *without_avx = ir_assign(out, IRExpr_Unop(Iop_Not1, with_avx));
    anchor_add(out, &(Anchor){kind, flags, EXTENDED_STATE_WITH_AVX_BYTES, whole->value, with_avx});
    anchor_add(out, &(Anchor){kind, flags, EXTENDED_STATE_BYTES, whole->value, without_avx});
}

void access_anchor(IRSB *out, Access *access, const Values *values, const Decoded *decoded)
{
    Anchor anchor = access->anchor;
    access->anchor.size = 0;
    ULong to_lowest_lane = access->address.offset - values_sum(values, anchor.value).offset;
    anchor.value = ir_add(out, anchor.value, to_lowest_lane);

    switch (decoded->shape) {
    case SHAPE_CALL:
        anchor.flags |= anchor.kind == STEP_STORE ? STEP_CALL : 0;
        break;
    case SHAPE_RETURN:
        anchor.flags |= STEP_RETURN;
        break;
    case SHAPE_MEMORY_BIT:
        widen_bit_to_word(out, &anchor, values, decoded->operand_bytes);
        break;
    case SHAPE_GATHER:
        guard_gathered_lane(&anchor, values);
        break;
    case SHAPE_STATE_SAVE:
    case SHAPE_STATE_RESTORE:
        anchor.kind = decoded->shape == SHAPE_STATE_SAVE ? STEP_STORE : STEP_LOAD;
        anchor.size = LEGACY_STATE_BYTES;
        anchor.guard = NULL;
        break;
    case SHAPE_EXTENDED_STATE_SAVE:
        anchor_extended_state(out, STEP_STORE, &anchor);
        return;
    case SHAPE_EXTENDED_STATE_RESTORE:
        anchor_extended_state(out, STEP_LOAD, &anchor);
        return;
    case SHAPE_MASKED_BYTES:
        anchor_selected_bytes(out, anchor.value, decoded);
        return;
    default:
        break;
    }
    anchor_add(out, &anchor);
    access->anchor = anchor;
}

void access_anchor_value(IRSB *out, const Access *access)
{
    static const IROp widen[] = {[1] = Iop_8Uto64, [2] = Iop_16Uto64, [4] = Iop_32Uto64};
    const Anchor *anchor = &access->anchor;
    if (anchor->guard || anchor->size > MAX_VALUE_BYTES)
        return;
    for (UInt done = 0, size = sizeof(Word64); done < anchor->size; done += size) {
        while (size > anchor->size - done)
            size /= 2;
        IRExpr *part =
            ir_load(out, integerIRTypeOfSize((Int)size), ir_add(out, anchor->value, done));
        if (size < sizeof(Word64))
            part = ir_assign(out, IRExpr_Unop(widen[size], part));
        anchor_add(out, &(Anchor){STEP_VALUE, 0, size, part, NULL});
    }
}
