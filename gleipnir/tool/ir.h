/* Shorthand for building flat VEX IR, and sums that tell when two addresses move together. */
#ifndef GLEIPNIR_TOOL_IR_H
#define GLEIPNIR_TOOL_IR_H

#include "tool/core.h"

static inline IRExpr *ir_word(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *ir_byte(UInt value)
{
    return IRExpr_Const(IRConst_U8(value));
}

/* Appends an assignment to a new temporary, and returns the temporary. */
IRExpr *ir_assign(IRSB *out, IRExpr *value);

/* The index of the first instruction mark from `from` on, or the number of statements. */
Int ir_next_instruction(const IRSB *block, Int from);

/* Cuts a basic block off after its first instruction, and returns it. */
IRSB *ir_first_instruction(IRSB *block);

static inline IRExpr *ir_binop(IRSB *out, IROp op, IRExpr *left, IRExpr *right)
{
    return ir_assign(out, IRExpr_Binop(op, left, right));
}

static inline IRExpr *ir_get(IRSB *out, Int offset)
{
    return ir_assign(out, IRExpr_Get(offset, Ity_I64));
}

static inline IRExpr *ir_load(IRSB *out, IRType type, IRExpr *address)
{
    return ir_assign(out, IRExpr_Load(Iend_LE, type, address));
}

static inline IRExpr *ir_add(IRSB *out, IRExpr *base, ULong offset)
{
    return offset ? ir_binop(out, Iop_Add64, base, ir_word(offset)) : base;
}

static inline void ir_put(IRSB *out, Int offset, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Put(offset, value));
}

static inline void ir_store(IRSB *out, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, address, value));
}

#define IR_CALL(function, arguments)                                                               \
    unsafeIRDirty_0_N(0, #function, VG_(fnptr_to_fnentry)(function), arguments)

typedef struct {
    IRTemp temp;
    UInt shift;
} Term;

/* A 64-bit value as up to two shifted temporaries plus a constant. */
typedef struct {
    UInt term_count;
    Term terms[2];
    ULong offset;
} Sum;

/* What is known of each temporary of a block. Lasts until the translation ends. */
typedef struct {
    IRExpr **definitions;
    Sum *sums;
} Values;

Values values_of(const IRSB *block);
Sum values_sum(const Values *values, const IRExpr *atom);

/* The expression assigned to the atom; the atom itself if there is none. */
const IRExpr *values_definition(const Values *values, const IRExpr *atom);

/* Whether the two differ by a constant. */
Bool sums_move_together(const Sum *a, const Sum *b);

#endif
