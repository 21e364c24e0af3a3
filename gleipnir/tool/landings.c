#include "tool/landings.h"

#include "pub_tool_debuginfo.h"
#include "tool/amd64.h"
#include "tool/anchors.h"
#include "tool/ring.h"
#include "tool/tracing.h"
#include "tool/unwind.h"

enum {
    MAX_LANDING_FRAMES = 256,
    MAX_BYTES_ABOVE_FIRST_FRAME = 256, /* makecontext puts arguments there */
    CALL_ALIGNMENT = 16,
};

/* The stack pointers of the landings whose frames the recorder follows by now. */
static VgHashTable *known;

void landings_forget(void)
{
    if (known)
        VG_(HT_destruct)(known, VG_(free));
    known = NULL;
}

static Bool is_first_landing_at(Addr sp)
{
    if (!known)
        known = VG_(HT_construct)("gleipnir.landings");
    if (VG_(HT_lookup)(known, sp))
        return False;
    VgHashNode *node = VG_(malloc)("gleipnir.landing", sizeof *node);
    node->key = sp;
    VG_(HT_add_node)(known, node);
    return True;
}

static Bool is_function_entry(Addr pc)
{
    const HChar *name;
    return VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), pc, &name);
}

/* The dynamic loader jumps to a function too, but one that has been called. */
static Bool starts_coroutine(Addr pc, Addr sp)
{
    Addr return_address;
    return sp % CALL_ALIGNMENT == sizeof(Addr) &&
           amd64_read_memory(sp, &return_address, sizeof return_address) &&
           (!amd64_follows_call(return_address) || is_function_entry(return_address)) &&
           is_function_entry(pc);
}

/* If the target was loaded from a ucontext_t, that may say where the whole stack lies. */
static void report_bounds(Addr source, Addr sp, Addr outermost_cfa)
{
    const UWord pc_offset = offsetof(struct vki_ucontext, uc_mcontext.rip);
    struct vki_ucontext context;
    if (!amd64_read_memory(source - pc_offset, &context, pc_offset) ||
        context.uc_mcontext.rsp != sp)
        return;
    Addr start = (Addr)context.uc_stack.ss_sp;
    Addr end = start + context.uc_stack.ss_size;
    if (start < sp && end - outermost_cfa <= MAX_BYTES_ABOVE_FIRST_FRAME)
        RING_SEND(EVENT_STACK_BOUNDS, RangeEvent, start, end);
}

/* After an alloca, the recorder cannot tell a longjmp from a switch to a local array. */
static Bool may_undo_alloca(ThreadId tid, Addr sp)
{
    Addr bp = amd64_read_register(tid, GUEST_OFFSET(RBP));
    Addr top = VG_(thread_get_stack_max)(tid);
    return top - sp < VG_(thread_get_stack_size)(tid) && sp < bp && bp < top;
}

static void land(Addr source, UWord is_jump)
{
    if (!tracing_is_on())
        return;
    ThreadId tid = VG_(get_running_tid)();
    Addr pc = VG_(get_IP)(tid);
    Addr sp = VG_(get_SP)(tid);
    Addr outermost_cfa = 0;
    if (starts_coroutine(pc, sp))
        outermost_cfa = unwind_find_first(tid);
    else if (is_first_landing_at(sp) && amd64_follows_call(pc))
        outermost_cfa = unwind_find(tid, MAX_LANDING_FRAMES);
    else if (is_jump && may_undo_alloca(tid, sp) && amd64_follows_call(pc))
        outermost_cfa = unwind_find(tid, 2);
    if (!outermost_cfa)
        return;
    report_bounds(source, sp, outermost_cfa);
    unwind_report(tid, FRAMES_AT_LANDING);
}

/* What a block does on its way to a computed jump or a return. */
typedef struct {
    IRExpr *switched_to;
    IRExpr *stored_at;   /* by the last store that is no call */
    IRExpr *loaded_from; /* by the last load before that store */
    IRExpr *returns_from;
} Approach;

static Approach approach_of(const IRSB *in)
{
    Approach approach = {0};
    IRExpr *last_load = NULL;
    const IRStmt *mark = NULL;
    for (Int i = 0; i < in->stmts_used; i++) {
        Anchor anchor;
        if (in->stmts[i]->tag == Ist_IMark)
            mark = in->stmts[i];
        if (!mark || !anchor_read(in->stmts[i], &anchor))
            continue;
        if (anchor.kind == STEP_STACK_SWITCH) {
            if (amd64_decode(mark->Ist.IMark.addr, mark->Ist.IMark.len).copies_value)
                approach.switched_to = anchor.value;
        } else if (anchor.flags & STEP_RETURN) {
            approach.returns_from = anchor.value;
        } else if (anchor.kind == STEP_LOAD) {
            last_load = anchor.value;
        } else if (anchor.kind == STEP_STORE && anchor.flags == STEP_NEAR_SP) {
            approach.stored_at = anchor.value;
            approach.loaded_from = last_load;
        }
    }
    return approach;
}

/* swapcontext pushes its target and returns to it; others return straight from the new stack. */
static Bool returns_elsewhere(const IRSB *in, const Approach *approach)
{
    if (!approach->returns_from || (!approach->switched_to && !approach->stored_at))
        return False;
    Values values = values_of(in);
    Sum slot = values_sum(&values, approach->returns_from);
    Sum switched = approach->switched_to ? values_sum(&values, approach->switched_to) : slot;
    Sum stored = approach->stored_at ? values_sum(&values, approach->stored_at) : slot;
    return (approach->switched_to && sums_move_together(&slot, &switched)) ||
           (approach->stored_at && sums_move_together(&slot, &stored) &&
            slot.offset == stored.offset);
}

void landings_watch(IRSB *out, const IRSB *in)
{
    if (in->next->tag == Iex_Const || (in->jumpkind != Ijk_Ret && in->jumpkind != Ijk_Boring))
        return;
    Approach approach = approach_of(in);
    if (in->jumpkind == Ijk_Ret ? !returns_elsewhere(in, &approach) : !approach.switched_to)
        return;
    ir_put(out, GUEST_OFFSET(RIP), in->next); /* unwinding starts there */
    IRExpr *source = approach.loaded_from ? approach.loaded_from : ir_word(0);
    IRExpr *is_jump = ir_word(in->jumpkind != Ijk_Ret);
    addStmtToIRSB(out, IRStmt_Dirty(IR_CALL(land, mkIRExprVec_2(source, is_jump))));
}
