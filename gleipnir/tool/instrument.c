/* A traced block makes room in the ring, stores each address that does not follow from an earlier
 * one, and at each exit stores the exit's id and moves the cursor past the record.
 *
 * The code between two exits is a stretch. Before a stretch can fault, the cursor is put back at
 * the record and the record gets the id of the stretch's exit. With the guest's instruction
 * pointer, that tells exactly how far a faulting block came.
 */
#include "tool/instrument.h"

#include "tool/allocators.h"
#include "tool/amd64.h"
#include "tool/anchors.h"
#include "tool/chasing.h"
#include "tool/core_private.h"
#include "tool/countdown.h"
#include "tool/description.h"
#include "tool/landings.h"
#include "tool/markers.h"
#include "tool/options.h"
#include "tool/ring.h"
#include "tool/scopes.h"
#include "tool/synchronisation.h"
#include "tool/thread_locals.h"
#include "tool/tracing.h"

typedef struct {
    IRSB *out;
    Values values;
    Description description;
    IRExpr *record;
    IRConst *ids[MAX_BLOCK_EXITS]; /* one per exit, filled in once the block has its ids */
    IRConst *repeat_id_step;       /* likewise: from there to the ids of a later `rep` round */
    IRExpr *is_later_round;

    Sum words[MAX_BLOCK_WORDS];
    UInt word_count;
    UInt committed_words; /* the cursor is past this many, if `committed` */
    Bool committed;
    Bool stretch_has_id;
    UInt stretch_first_instruction;

    Addr pc;
    Addr guest_pc; /* what the guest state holds, or 0 if unknown */
    Bool repeats;
    UInt first_step_of_instruction;
    Bool instruction_is_atomic;
    Bool instruction_is_ignored;
} Builder;

static Bool anchors_were_added;

IRSB *WRAPPER(do_minimal_initial_iropt_BB)(IRSB *block)
{
    anchors_were_added = True;
    block = WRAPPED(do_minimal_initial_iropt_BB)(block);
    if (countdown_single_steps()) {
        chasing_forbid();
        return anchor_block(ir_first_instruction(block), tracing_instruments());
    }
    block = anchor_block(block, tracing_instruments());
    chasing_steer(block, tracing_instruments() || options_have_window());
    return block;
}

static IRExpr *cursor_address(void)
{
    return ir_word((Addr)&ring->cursor);
}

static void begin_record(Builder *builder)
{
    IRSB *out = builder->out;
    IRExpr *cursor = ir_load(out, Ity_I64, cursor_address());
    IRExpr *limit = ir_load(out, Ity_I64, ir_word((Addr)&ring->limit));
    IRDirty *call = IR_CALL(ring_make_room, mkIRExprVec_0());
    call->guard = ir_binop(out, Iop_CmpLT64U, limit, cursor);
    call->mFx = Ifx_Modify;
    call->mAddr = cursor_address();
    call->mSize = 2 * sizeof(Word64);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    builder->record = ir_load(out, Ity_I64, cursor_address());
}

static IRExpr *word_address(Builder *builder, UInt word)
{
    return ir_add(builder->out, builder->record, sizeof(ExitId) + word * sizeof(Word64));
}

static void store_stretch_id(Builder *builder)
{
    if (builder->stretch_has_id)
        return;
    builder->stretch_has_id = True;
    IRConst *id = IRConst_U32(0);
    builder->ids[builder->description.size.exit_count] = id;
    IRExpr *value = IRExpr_Const(id);
    if (builder->is_later_round)
        value = ir_binop(builder->out, Iop_Add32, value, builder->is_later_round);
    ir_store(builder->out, builder->record, value);
}

static void prepare_for_fault(Builder *builder)
{
    if (builder->committed)
        ir_store(builder->out, cursor_address(), builder->record);
    builder->committed = False;
    store_stretch_id(builder);
    if (builder->guest_pc != builder->pc)
        ir_put(builder->out, GUEST_OFFSET(RIP), ir_word(builder->pc));
    builder->guest_pc = builder->pc;
}

static void end_stretch(Builder *builder, UInt step_count, Addr target)
{
    description_add_exit(&builder->description, step_count, builder->word_count, target);
    builder->stretch_has_id = False;
    builder->stretch_first_instruction = builder->description.size.instruction_count;
}

/* Whether the instruction has still to be done when the block leaves this way. */
static Bool abandons_instruction(const Builder *builder, IRJumpKind kind, Addr target)
{
    if (kind == Ijk_Boring)
        return builder->instruction_is_atomic && target == builder->pc;
    return kind == Ijk_NoDecode || kind == Ijk_EmFail ||
           (kind >= Ijk_SigILL && kind <= Ijk_SigFPE_IntOvf && kind != Ijk_SigTRAP);
}

static void commit_record(Builder *builder, IRJumpKind kind, Addr target)
{
    store_stretch_id(builder);
    if (!builder->committed || builder->committed_words != builder->word_count)
        ir_store(builder->out, cursor_address(), word_address(builder, builder->word_count));
    builder->committed = True;
    builder->committed_words = builder->word_count;
    end_stretch(builder,
                abandons_instruction(builder, kind, target) ? builder->first_step_of_instruction
                                                            : builder->description.size.step_count,
                target);
}

static void note_repeating(Builder *builder, Addr target, Addr value)
{
    if (builder->repeats && target == builder->pc)
        ir_put(builder->out, SHADOW_OFFSET(SHADOW_REPEATING_AT), ir_word(value));
}

/* VEX runs `rep` as a block that jumps to itself. Such a block is described twice, as a first and
 * as a later round, and the thread's shadow state picks one at run time. */
static void choose_round_at_run_time(Builder *builder)
{
    IRSB *out = builder->out;
    IRExpr *repeating = ir_get(out, SHADOW_OFFSET(SHADOW_REPEATING_AT));
    ir_put(out, SHADOW_OFFSET(SHADOW_REPEATING_AT), ir_word(0));
    builder->repeat_id_step = IRConst_U32(0);
    builder->is_later_round = ir_assign(
        out, IRExpr_ITE(ir_binop(out, Iop_CmpEQ64, repeating, ir_word(builder->pc)),
                        IRExpr_Const(builder->repeat_id_step), IRExpr_Const(IRConst_U32(0))));
}

static Bool stretch_holds(const Builder *builder, Addr pc)
{
    const Description *description = &builder->description;
    for (UInt i = builder->stretch_first_instruction; i < description->size.instruction_count; i++)
        if (description->instructions[i].address == pc)
            return True;
    return False;
}

static void add_instruction(Builder *builder, Addr pc, UInt length)
{
    Description *description = &builder->description;
    Decoded decoded = amd64_decode(pc, length);
    Bool is_first = description->size.instruction_count == 0;
    Bool is_later_round = decoded.repeats && !is_first && pc == builder->pc;

    /* An unrolled loop with no exit: a fault's address alone would not tell the rounds apart. */
    if (builder->stretch_has_id && (is_later_round || stretch_holds(builder, pc)))
        end_stretch(builder, description->size.step_count, pc);

    builder->pc = pc;
    builder->repeats = decoded.repeats;
    builder->instruction_is_atomic = False;
    builder->first_step_of_instruction = description->size.step_count;
    builder->instruction_is_ignored = scopes_ignore_code(pc);
    description_add_instruction(description, pc, length,
                                is_later_round || builder->instruction_is_ignored ? STEP_UNCOUNTED
                                                                                  : 0);

    if (is_first && decoded.repeats)
        choose_round_at_run_time(builder);
}

static UInt store_word(Builder *builder, IRExpr *value, Sum sum)
{
    tl_assert(builder->word_count < MAX_BLOCK_WORDS);
    ir_store(builder->out, word_address(builder, builder->word_count), value);
    builder->words[builder->word_count] = sum;
    return builder->word_count++;
}

static void add_step(Builder *builder, const Anchor *anchor)
{
    Step step = {anchor->kind, anchor->flags, anchor->size, NO_WORD, 0, 0};
    Sum sum = values_sum(&builder->values, anchor->value);
    prepare_for_fault(builder);
    builder->instruction_is_atomic |= (anchor->flags & STEP_ATOMIC) != 0;
    /* Of ignored code, only what names other code's accesses is kept. */
    if (builder->instruction_is_ignored && (step_is_access(&step) || step.kind == STEP_VALUE)) {
        step = (Step){STEP_FRAME, step.flags & (STEP_CALL | STEP_RETURN), .word = NO_WORD};
        if (!step.flags)
            return;
    }

    if (anchor->flags & STEP_GUARDED) {
        step.word = store_word(builder, anchor->value, (Sum){0});
    } else if (sum.term_count == 0) {
        step.offset = sum.offset;
    } else {
        step.word = 0;
        while (step.word < builder->word_count &&
               !sums_move_together(&builder->words[step.word], &sum))
            step.word++;
        if (step.word == builder->word_count)
            store_word(builder, anchor->value, sum);
        step.offset = sum.offset - builder->words[step.word].offset;
    }
    description_add_step(&builder->description, step);
}

static void note_use(UChar *is_used, const IRExpr *atom)
{
    if (atom->tag == Iex_RdTmp)
        is_used[atom->Iex.RdTmp.tmp] = True;
}

/* Knows only the common kinds of use; one that it misses costs a needless store. */
static const UChar *temporaries_in_use(const IRSB *block)
{
    UChar *is_used =
        VG_(memset)(LibVEX_Alloc(block->tyenv->types_used), 0, block->tyenv->types_used);
    note_use(is_used, block->next);
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
        Anchor anchor;
        if (statement->tag == Ist_Put) {
            note_use(is_used, statement->Ist.Put.data);
        } else if (statement->tag == Ist_Store && !anchor_read(statement, &anchor)) {
            note_use(is_used, statement->Ist.Store.data);
        } else if (value && value->tag == Iex_Load) {
            note_use(is_used, value->Iex.Load.addr);
        } else if (value && value->tag == Iex_Unop) {
            note_use(is_used, value->Iex.Unop.arg);
        } else if (value && value->tag == Iex_Binop) {
            note_use(is_used, value->Iex.Binop.arg1);
            note_use(is_used, value->Iex.Binop.arg2);
        } else if (value && value->tag == Iex_Triop) {
            note_use(is_used, value->Iex.Triop.details->arg2);
            note_use(is_used, value->Iex.Triop.details->arg3);
        }
    }
    return is_used;
}

/* A load that nothing uses would be deleted, and a division may be put off. */
static void keep_value(Builder *builder, const Anchor *anchor, const UChar *is_used)
{
    Bool is_division = anchor->size;
    Bool is_computed = anchor->value->tag == Iex_RdTmp;
    if (!is_division && (!is_computed || is_used[anchor->value->Iex.RdTmp.tmp]))
        return;
    prepare_for_fault(builder);
    if (is_computed)
        ir_put(builder->out, SHADOW_OFFSET(SHADOW_DISCARDED_VALUE), anchor->value);
}

static void add_side_exit(Builder *builder, IRStmt *exit)
{
    Addr target = exit->Ist.Exit.dst->Ico.U64;
    commit_record(builder, exit->Ist.Exit.jk, target);
    note_repeating(builder, target, target);
    addStmtToIRSB(builder->out, exit);
    note_repeating(builder, target, 0);
}

static void add_statement(Builder *builder, IRStmt *statement, const UChar *is_used)
{
    Anchor anchor;
    if (anchor_read(statement, &anchor)) {
        if (anchor.kind == ANCHOR_KEEP)
            keep_value(builder, &anchor, is_used);
        else if (anchor.kind == ANCHOR_MARKER) /* which counts as no instruction */
            builder->description.steps[builder->first_step_of_instruction].flags |= STEP_UNCOUNTED;
        else
            add_step(builder, &anchor);
        return;
    }
    if (statement->tag == Ist_Exit) {
        add_side_exit(builder, statement);
        return;
    }
    addStmtToIRSB(builder->out, statement);
    if (statement->tag == Ist_IMark) {
        add_instruction(builder, statement->Ist.IMark.addr, statement->Ist.IMark.len);
    } else if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_OFFSET(RIP)) {
        const IRExpr *pc = statement->Ist.Put.data;
        builder->guest_pc = pc->tag == Iex_Const ? pc->Iex.Const.con->Ico.U64 : 0;
    }
}

static void assign_ids(Builder *builder)
{
    Description *description = &builder->description;
    ExitId first = description_send(description);
    for (UInt i = 0; i < description->size.exit_count; i++)
        builder->ids[i]->Ico.U32 = first + i;
    if (builder->repeat_id_step) {
        description->steps[0].flags |= STEP_UNCOUNTED;
        builder->repeat_id_step->Ico.U32 = description_send(description) - first;
    }
}

/* Statements from `first` on are the program's; before it come Valgrind's own checks. */
static void add_traced_code(IRSB *out, const IRSB *in, Int first)
{
    static Builder builder;
    builder.out = out;
    builder.values = values_of(in);
    builder.description.size = (BlockMessage){0};
    builder.repeat_id_step = NULL;
    builder.is_later_round = NULL;
    builder.word_count = builder.stretch_first_instruction = 0;
    builder.committed = builder.stretch_has_id = False;
    builder.guest_pc = in->stmts[first]->Ist.IMark.addr;

    const UChar *is_used = temporaries_in_use(in);
    begin_record(&builder);
    for (Int i = first; i < in->stmts_used; i++)
        add_statement(&builder, in->stmts[i], is_used);

    Addr target = in->next->tag == Iex_Const ? in->next->Iex.Const.con->Ico.U64 : 0;
    commit_record(&builder, in->jumpkind, target);
    note_repeating(&builder, target, target);
    assign_ids(&builder);
    landings_watch(out, in);
}

static void copy_without_anchors(IRSB *out, const IRSB *in, Int first, Int end)
{
    Anchor anchor;
    for (Int i = first; i < end; i++)
        if (!anchor_read(in->stmts[i], &anchor))
            addStmtToIRSB(out, in->stmts[i]);
}

static void add_final_marker(IRSB *out, const IRSB *in)
{
    Addr pc = 0;
    Anchor anchor;
    for (Int i = 0; i < in->stmts_used; i++) {
        if (in->stmts[i]->tag == Ist_IMark)
            pc = in->stmts[i]->Ist.IMark.addr;
        if (anchor_read(in->stmts[i], &anchor) && anchor.kind == ANCHOR_MARKER)
            marker_end_block(out, anchor.size, pc);
    }
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    tl_assert2(anchors_were_added, "Valgrind was built with link-time optimisation, "
                                   "which Gleipnir cannot hook into");
    chasing_finish(in);

    IRSB *out = deepCopyIRSBExceptStmts(in);
    if (tracing_starts_at(closure->nraddr)) {
        out->next = ir_word(closure->nraddr);
        marker_end_block(out, MARKER_ENTRY_POINT, closure->nraddr);
        return out;
    }

    /* The first two may leave the block and enter it again, so the others follow them. */
    in = countdown_instrument(in, closure->nraddr);
    out = deepCopyIRSBExceptStmts(in);
    scopes_add_entry_hook(out, closure->nraddr);
    Int first = ir_next_instruction(in, 0);
    copy_without_anchors(out, in, 0, first);
    UInt watch = watch_at(closure->nraddr);
    if (watch == WATCH_JOIN || watch == WATCH_TRY_JOIN)
        synchronisation_add_join_hook(out, watch);
    else if (watch && watch < WATCH_DESCRIPTOR_STORE)
        allocator_add_entry_hook(out, watch);
    if (tracing_instruments() && first < in->stmts_used)
        add_traced_code(out, in, first);
    else
        copy_without_anchors(out, in, first, in->stmts_used);
    thread_locals_watch(out, in, closure->nraddr);
    if (in->jumpkind == Ijk_Yield)
        add_final_marker(out, in);
    else if (in->jumpkind == Ijk_Ret)
        allocator_add_return_hook(out);
    scopes_add_exit_hook(out);
    tracing_note_translation();
    return out;
}

void instrument_init(void)
{
    /* Anchors count towards the size below which VEX unrolls a loop. */
    VG_(clo_vex_control).iropt_unroll_thresh *= 2;
}
