#include "tool/countdown.h"

#include "tool/amd64.h"
#include "tool/anchors.h"
#include "tool/core_private.h"
#include "tool/lifetime.h"
#include "tool/options.h"
#include "tool/scopes.h"
#include "tool/tracing.h"

#define NEVER (~0ULL >> 1)

enum {
    EXECUTED,
    TRACED,
    CLOCK_COUNT
};

/* Generated code lowers `left`. The clock reads border - left. */
typedef struct {
    ULong left;
    ULong border;
} Clock;

/* The code between two exits is a list of these, which ends in pc 0. */
typedef struct {
    Addr pc;
    UShort before[CLOCK_COUNT]; /* counted since the stretch began */
} Position;

static Clock clocks[CLOCK_COUNT];
static Clock traced_while_off; /* blocks count on while their records are discarded */
static Bool is_tracing;
static Bool window_is_open;
static Bool single_steps;
static const Position *running_stretch;

static void set_border(Clock *clock, ULong border)
{
    clock->left += border - clock->border;
    clock->border = border;
}

static void pass_window_border(void)
{
    ULong now = clocks[EXECUTED].border;
    ULong into = now - options.trace_after;
    if (options.trace_every)
        into %= options.trace_every;
    window_is_open = now >= options.trace_after && (!options.trace_for || into < options.trace_for);

    ULong next = window_is_open ? options.trace_for : options.trace_every;
    if (now < options.trace_after)
        set_border(&clocks[EXECUTED], options.trace_after);
    else
        set_border(&clocks[EXECUTED], next ? now - into + next : NEVER);
}

static void aim_at_next_report(Clock *clock)
{
    ULong next = options.flush_at ? clock->border + options.flush_at : NEVER;
    set_border(clock, options.abort_at ? VG_MIN(next, options.abort_at) : next);
}

static void report_if_due(void)
{
    if (!is_tracing || clocks[TRACED].left)
        return;
    if (clocks[TRACED].border == options.abort_at)
        lifetime_abort("--abort-at");
    lifetime_report_counters();
    aim_at_next_report(&clocks[TRACED]);
}

/* Returns whether all translations must be discarded. */
static UWord pass_borders(void)
{
    report_if_due();
    if (clocks[EXECUTED].left)
        return False;
    pass_window_border();
    return tracing_update();
}

void countdown_set_tracing(Bool is_on)
{
    report_if_due();
    is_tracing = is_on;
    if (!is_on)
        traced_while_off = clocks[TRACED];
    clocks[TRACED] = is_on ? traced_while_off : (Clock){NEVER, NEVER};
}

void countdown_restart_trace(void)
{
    traced_while_off = (Clock){0};
    aim_at_next_report(&traced_while_off);
    clocks[TRACED] = is_tracing ? traced_while_off : (Clock){NEVER, NEVER};
}

void countdown_init(void)
{
    pass_window_border();
    countdown_restart_trace();
}

Bool countdown_window_is_open(void)
{
    return window_is_open;
}

ULong countdown_executed(void)
{
    return clocks[EXECUTED].border - clocks[EXECUTED].left;
}

void countdown_note_fault(Addr pc)
{
    const Position *at = running_stretch;
    while (at && at->pc && at->pc != pc)
        at++;
    for (UInt i = 0; at && i < CLOCK_COUNT; i++)
        clocks[i].left -= at->before[i];
}

static Bool clock_runs(UInt clock)
{
    return clock == EXECUTED ? options_have_window()
                             : (options.abort_at || options.flush_at) && tracing_instruments();
}

Bool WRAPPER(vgPlain_search_unredir_transtab)(Addr *code, Addr pc)
{
    Bool is_found = WRAPPED(vgPlain_search_unredir_transtab)(code, pc);
    single_steps = !is_found && (clock_runs(EXECUTED) || clock_runs(TRACED));
    return is_found;
}

Bool countdown_single_steps(void)
{
    return single_steps;
}

typedef struct {
    IRSB *out;
    IRExpr *left[CLOCK_COUNT];   /* at the block's start; NULL if the clock does not run */
    IRConst *total[CLOCK_COUNT]; /* filled in at its end */
    UInt counted[CLOCK_COUNT];   /* before the current instruction */
    UInt stored[CLOCK_COUNT];
    Addr pc;
    Bool counts[CLOCK_COUNT]; /* the current instruction does */
    Bool goes_round;          /* it may jump to itself before it is done */
    Position *stretch;        /* NULL until the stretch has an instruction */
    Position *next;
} Counting;

static void check_borders(Counting *counting, Addr pc)
{
    IRSB *out = counting->out;
    if (single_steps)
        tracing_add_switch(out, IR_CALL(pass_borders, mkIRExprVec_0()), pc);
    for (UInt i = 0; i < CLOCK_COUNT; i++) {
        counting->total[i] = IRConst_U64(0);
        if (!clock_runs(i))
            continue;
        counting->left[i] = ir_load(out, Ity_I64, ir_word((Addr)&clocks[i].left));
        if (single_steps)
            continue;
        IRExpr *is_near =
            ir_binop(out, Iop_CmpLT64U, counting->left[i], IRExpr_Const(counting->total[i]));
        addStmtToIRSB(out, IRStmt_Exit(is_near, Ijk_NoRedir, IRConst_U64(pc), out->offsIP));
    }
}

/* A `rep` or an atomic retry counts once, when it is done; an instruction that traps, never. */
static UInt counted_at_exit(const Counting *counting, UInt clock, IRJumpKind kind, Addr target)
{
    Bool is_unfinished = target == counting->pc && (kind != Ijk_Boring || counting->goes_round);
    return counting->counted[clock] + (counting->counts[clock] && !is_unfinished);
}

static void count_exit(Counting *counting, IRJumpKind kind, Addr target)
{
    for (UInt i = 0; i < CLOCK_COUNT; i++) {
        UInt count = counted_at_exit(counting, i, kind, target);
        if (counting->left[i] && count != counting->stored[i])
            ir_store(counting->out, ir_word((Addr)&clocks[i].left),
                     ir_add(counting->out, counting->left[i], -(ULong)count));
        counting->stored[i] = count;
    }
    if (counting->stretch)
        *counting->next++ = (Position){0};
    counting->stretch = NULL;
}

static void count_instruction(Counting *counting, Addr pc, UInt length)
{
    for (UInt i = 0; i < CLOCK_COUNT; i++)
        counting->counted[i] = counted_at_exit(counting, i, Ijk_Boring, pc);
    counting->pc = pc;
    counting->goes_round = amd64_decode(pc, length).repeats;
    counting->counts[EXECUTED] = clock_runs(EXECUTED);
    counting->counts[TRACED] = clock_runs(TRACED) && !scopes_ignore_code(pc);
}

/* The statement may fault, and then the stretch must say how far it has come. */
static void note_position(Counting *counting)
{
    if (!counting->stretch) {
        counting->stretch = counting->next;
        ir_store(counting->out, ir_word((Addr)&running_stretch), ir_word((Addr)counting->stretch));
    } else if (counting->next[-1].pc == counting->pc) {
        return;
    }
    counting->next->pc = counting->pc;
    for (UInt i = 0; i < CLOCK_COUNT; i++)
        counting->next->before[i] =
            counting->counted[i] - VG_MIN(counting->counted[i], counting->stored[i]);
    counting->next++;
}

static Bool may_fault(const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp)
        return statement->Ist.WrTmp.data->tag == Iex_Load;
    return statement->tag >= Ist_Store && statement->tag <= Ist_Dirty;
}

static Position *room_for_positions(const IRSB *block)
{
    UInt count = 1;
    for (Int i = 0; i < block->stmts_used; i++)
        count += (block->stmts[i]->tag == Ist_IMark) + 2 * (block->stmts[i]->tag == Ist_Exit);
    return VG_(perm_malloc)(count * sizeof(Position), _Alignof(Position));
}

IRSB *countdown_instrument(IRSB *in, Addr pc)
{
    if (!clock_runs(EXECUTED) && !clock_runs(TRACED))
        return in;
    Counting counting = {.out = deepCopyIRSBExceptStmts(in), .next = room_for_positions(in)};
    check_borders(&counting, pc);
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        Anchor anchor;
        counting.goes_round |= statement->tag == Ist_CAS;
        if (statement->tag == Ist_IMark)
            count_instruction(&counting, statement->Ist.IMark.addr, statement->Ist.IMark.len);
        else if (statement->tag == Ist_Exit)
            count_exit(&counting, statement->Ist.Exit.jk, statement->Ist.Exit.dst->Ico.U64);
        else if (anchor_read(statement, &anchor) && anchor.kind == ANCHOR_MARKER)
            counting.counts[EXECUTED] = counting.counts[TRACED] = False;
        else if (counting.pc && may_fault(statement))
            note_position(&counting);
        addStmtToIRSB(counting.out, statement);
    }
    count_exit(&counting, in->jumpkind,
               in->next->tag == Iex_Const ? in->next->Iex.Const.con->Ico.U64 : 0);
    for (UInt i = 0; i < CLOCK_COUNT; i++)
        counting.total[i]->Ico.U64 = counting.counted[i] + counting.counts[i];
    single_steps = False;
    return counting.out;
}
