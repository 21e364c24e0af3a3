#include "tool/markers.h"

#include "gleipnir.h"
#include "tool/amd64.h"
#include "tool/ir.h"
#include "tool/ring.h"
#include "tool/tracing.h"

static Bool stopped_globally;
static ULong mark_counts[GL_CODE_MARK_E - GL_CODE_MARK_A + 1];

/* Copies the program's string, as far as it is readable and fits. */
static const HChar *read_text(Addr address)
{
    static HChar text[MAX_MARK_BYTES];
    UInt length = 0;
    for (; length < sizeof text - 1; length++, address++) {
        if ((length == 0 || VG_IS_PAGE_ALIGNED(address)) &&
            !VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
            break;
        text[length] = *(const HChar *)address;
        if (!text[length])
            break;
    }
    text[length] = '\0';
    return text;
}

/* Returns whether all translations must be discarded. */
static UWord run_marker(UWord code, UWord argument)
{
    switch (code) {
    case GL_CODE_GLOBAL_START:
        stopped_globally = False;
        return tracing_start();
    case GL_CODE_START:
        return !stopped_globally && tracing_start();
    case MARKER_ENTRY_POINT:
        if (!stopped_globally)
            tracing_start();
        return True;
    case GL_CODE_GLOBAL_STOP:
        stopped_globally = True;
        tracing_stop();
        break;
    case GL_CODE_STOP:
        tracing_stop();
        break;
    case GL_CODE_MARK_STR:
        ring_send_with_text(EVENT_MARK_TEXT, NULL, 0, read_text(argument));
        break;
    case GL_CODE_MARK_A ... GL_CODE_MARK_E:
        code -= GL_CODE_MARK_A;
        RING_SEND(EVENT_MARK_COUNT, MarkCountEvent, code, ++mark_counts[code]);
        break;
    case GL_CODE_RESET_MARKS:
        VG_(memset)(mark_counts, 0, sizeof mark_counts);
        break;
    case GL_CODE_UMSG:
        VG_(umsg)("%s\n", read_text(argument));
        break;
    default: /* from a later gleipnir.h */
        break;
    }
    return False;
}

void marker_end_block(IRSB *out, UInt code, Addr pc)
{
    ir_put(out, GUEST_OFFSET(RIP), ir_word(pc)); /* a start unwinds from here */
    IRExpr *argument = ir_get(out, GUEST_OFFSET(RAX));
    IRDirty *call = IR_CALL(run_marker, mkIRExprVec_2(ir_word(code), argument));
    call->tmp = newIRTemp(out->tyenv, Ity_I64);
    addStmtToIRSB(out, IRStmt_Dirty(call));

    ir_put(out, GUEST_OFFSET(CMSTART), ir_word(ALL_CODE_START));
    ir_put(out, GUEST_OFFSET(CMLEN), ir_word(ALL_CODE_SIZE));
    IRExpr *discard = ir_binop(out, Iop_CmpNE64, IRExpr_RdTmp(call->tmp), ir_word(0));
    addStmtToIRSB(out,
                  IRStmt_Exit(discard, Ijk_InvalICache, out->next->Iex.Const.con, out->offsIP));
    out->jumpkind = Ijk_Boring;
}
