#include "tool/ir.h"

IRExpr *ir_assign(IRSB *out, IRExpr *value)
{
    IRTemp temp = newIRTemp(out->tyenv, typeOfIRExpr(out->tyenv, value));
    addStmtToIRSB(out, IRStmt_WrTmp(temp, value));
    return IRExpr_RdTmp(temp);
}

Int ir_next_instruction(const IRSB *block, Int from)
{
    while (from < block->stmts_used && block->stmts[from]->tag != Ist_IMark)
        from++;
    return from;
}

IRSB *ir_first_instruction(IRSB *block)
{
    Int second = ir_next_instruction(block, ir_next_instruction(block, 0) + 1);
    if (second < block->stmts_used) {
        block->next = ir_word(block->stmts[second]->Ist.IMark.addr);
        block->jumpkind = Ijk_Boring;
        block->stmts_used = second;
    }
    return block;
}

Sum values_sum(const Values *values, const IRExpr *atom)
{
    if (atom->tag == Iex_RdTmp)
        return values->sums[atom->Iex.RdTmp.tmp];
    return (Sum){.offset = atom->Iex.Const.con->Ico.U64};
}

const IRExpr *values_definition(const Values *values, const IRExpr *atom)
{
    const IRExpr *definition =
        atom->tag == Iex_RdTmp ? values->definitions[atom->Iex.RdTmp.tmp] : NULL;
    return definition ? definition : atom;
}

static Bool add_sums(Sum *sum, Sum other)
{
    if (sum->term_count + other.term_count > 2)
        return False;
    for (UInt i = 0; i < other.term_count; i++)
        sum->terms[sum->term_count++] = other.terms[i];
    sum->offset += other.offset;
    return True;
}

static Bool sum_of_binop(const Values *values, const IRExpr *binop, Sum *sum)
{
    IROp op = binop->Iex.Binop.op;
    const IRExpr *right = binop->Iex.Binop.arg2;
    if (op != Iop_Add64 && (right->tag != Iex_Const || (op != Iop_Sub64 && op != Iop_Shl64)))
        return False;
    *sum = values_sum(values, binop->Iex.Binop.arg1);
    if (op == Iop_Add64)
        return add_sums(sum, values_sum(values, right));
    if (op == Iop_Sub64) {
        sum->offset -= right->Iex.Const.con->Ico.U64;
        return True;
    }
    UInt shift = right->Iex.Const.con->Ico.U8;
    if (shift >= 64)
        return False;
    for (UInt i = 0; i < sum->term_count; i++)
        sum->terms[i].shift += shift;
    sum->offset <<= shift;
    return True;
}

Values values_of(const IRSB *block)
{
    UInt count = block->tyenv->types_used;
    Values values = {LibVEX_Alloc(count * sizeof(IRExpr *)), LibVEX_Alloc(count * sizeof(Sum))};
    for (IRTemp temp = 0; temp < count; temp++) {
        values.definitions[temp] = NULL;
        values.sums[temp] = (Sum){.term_count = 1, .terms = {{temp, 0}}};
    }
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag != Ist_WrTmp)
            continue;
        IRTemp temp = statement->Ist.WrTmp.tmp;
        IRExpr *value = statement->Ist.WrTmp.data;
        Sum sum;
        values.definitions[temp] = value;
        if (value->tag == Iex_Binop && sum_of_binop(&values, value, &sum))
            values.sums[temp] = sum;
        else if (isIRAtom(value) && block->tyenv->types[temp] == Ity_I64)
            values.sums[temp] = values_sum(&values, value);
    }
    return values;
}

Bool sums_move_together(const Sum *a, const Sum *b)
{
    return a->term_count == b->term_count &&
           VG_(memcmp)(a->terms, b->terms, a->term_count * sizeof(Term)) == 0;
}
