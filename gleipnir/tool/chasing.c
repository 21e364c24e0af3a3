#include "tool/chasing.h"

#include "tool/core_private.h"
#include "tool/countdown.h"
#include "tool/ir.h"
#include "tool/scopes.h"
#include "tool/tracing.h"
#include "tool/watches.h"

/* More make few blocks longer at run time, and all slower to translate. */
enum {
    MAX_PASSED_BRANCHES = 3
};

static Addr translation_start;
static Bool is_speculating;
static UInt passed_branches;

/* Code that never runs may lead off the end of its mapping, where decoding would crash. */
static Bool is_near_end_of_code(Addr pc)
{
    return !VG_(am_is_valid_for_client)(pc, MAX_INSTRUCTION_BYTES, VKI_PROT_EXEC);
}

static Bool must_start_block(Addr pc)
{
    return watch_at(pc) || scopes_watch(pc) || is_near_end_of_code(pc);
}

/* If the block ends in a conditional branch forward, makes that a side exit and returns True. */
static Bool pass_forward_branch(IRSB *block, Addr after)
{
    IRStmt *exit = block->stmts[block->stmts_used - 2];
    IRExpr **next = &block->stmts[block->stmts_used - 1]->Ist.Put.data;
    if (exit->tag != Ist_Exit || exit->Ist.Exit.jk != Ijk_Boring || (*next)->tag != Iex_Const)
        return False;
    Addr side = exit->Ist.Exit.dst->Ico.U64;
    Addr ahead = (*next)->Iex.Const.con->Ico.U64;
    if (VG_MIN(side, ahead) != after || side == ahead || must_start_block(after))
        return False;
    if (side == after) {
        exit->Ist.Exit.guard = IRExpr_Unop(Iop_Not1, exit->Ist.Exit.guard);
        exit->Ist.Exit.dst = IRConst_U64(ahead);
        *next = ir_word(after);
    }
    return True;
}

/* VEX follows only one jump, so forward branches are passed here, without ending its basic block.
 * Code that may never run must not be reported as unknown. */
Decoding WRAPPER(disInstr_AMD64)(IRSB *block, const UChar *code, Long offset, Addr pc, VexArch arch,
                                 const VexArchInfo *arch_info, const VexAbiInfo *abi,
                                 VexEndness order, Bool reports)
{
    if (!translation_start)
        translation_start = pc;
    Decoding decoding = WRAPPED(disInstr_AMD64)(block, code, offset, pc, arch, arch_info, abi,
                                                order, reports && !is_speculating);
    Addr after = pc + decoding.length;
    if (decoding.next == DECODING_GOES_ON && is_speculating &&
        VG_PGROUNDDN(pc) != VG_PGROUNDDN(after + MAX_INSTRUCTION_BYTES) &&
        is_near_end_of_code(after)) {
        decoding.next = DECODING_STOPS;
        decoding.jump = Ijk_Boring;
    } else if (decoding.jump == Ijk_Boring && passed_branches < MAX_PASSED_BRANCHES &&
               vex_control.guest_chase && tracing_instruments() && !countdown_single_steps() &&
               pass_forward_branch(block, after)) {
        passed_branches++;
        is_speculating = True;
        decoding.next = DECODING_GOES_ON;
        decoding.jump = Ijk_INVALID;
    }
    return decoding;
}

/* VEX only follows an instruction that has no side exit, so an empty one goes after the branch. */
static IRStmt *filler(void)
{
    return IRStmt_IMark(0, 0, 0);
}

static Addr last_instruction(const IRSB *block, UInt *exits)
{
    *exits = 0;
    for (Int i = block->stmts_used - 1; i >= 0; i--) {
        *exits += block->stmts[i]->tag == Ist_Exit;
        if (block->stmts[i]->tag == Ist_IMark)
            return block->stmts[i]->Ist.IMark.addr;
    }
    return 0;
}

static void swap_arms(IRSB *block)
{
    IRStmt *exit = block->stmts[--block->stmts_used];
    IRExpr *opposite = ir_assign(block, IRExpr_Unop(Iop_Not1, exit->Ist.Exit.guard));
    addStmtToIRSB(block,
                  IRStmt_Exit(opposite, Ijk_Boring, block->next->Iex.Const.con, block->offsIP));
    block->next = IRExpr_Const(exit->Ist.Exit.dst);
}

/* Returns whether the block now ends in a way that VEX may follow. */
static Bool follow_likelier_arm(IRSB *block, Addr pc)
{
    const IRStmt *exit = block->stmts[block->stmts_used - 1];
    if (exit->tag != Ist_Exit || exit->Ist.Exit.jk != Ijk_Boring || block->jumpkind != Ijk_Boring)
        return False;
    /* A loop back to the start is left for VEX to unroll; `rep` and atomics go back to themselves.
     */
    Addr side = exit->Ist.Exit.dst->Ico.U64;
    Addr ahead = block->next->Iex.Const.con->Ico.U64;
    if (side == translation_start || ahead == translation_start || side == pc || ahead == pc)
        return False;
    /* Backward branches are mostly taken and forward ones not: either way, the lower address. */
    if (side < ahead)
        swap_arms(block);
    addStmtToIRSB(block, filler());
    is_speculating = True;
    return True;
}

void chasing_steer(IRSB *block, Bool must_be_exact)
{
    if (block->next->tag != Iex_Const)
        return;
    UInt exits;
    Addr pc = last_instruction(block, &exits);
    if (must_be_exact && exits && (exits > 1 || !follow_likelier_arm(block, pc)))
        vex_control.guest_chase = False;
    if (must_start_block(block->next->Iex.Const.con->Ico.U64))
        vex_control.guest_chase = False;
}

void chasing_forbid(void)
{
    vex_control.guest_chase = False;
    vex_control.iropt_unroll_thresh = 0;
}

void chasing_finish(IRSB *translation)
{
    for (Int i = 0; i < translation->stmts_used; i++)
        if (translation->stmts[i]->tag == Ist_IMark && !translation->stmts[i]->Ist.IMark.addr)
            translation->stmts[i] = IRStmt_NoOp();
    vex_control.guest_chase = VG_(clo_vex_control).guest_chase;
    vex_control.iropt_unroll_thresh = VG_(clo_vex_control).iropt_unroll_thresh;
    translation_start = 0;
    passed_branches = 0;
    is_speculating = False;
}
