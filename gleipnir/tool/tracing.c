#include "tool/tracing.h"

#include "tool/amd64.h"
#include "tool/core_private.h"
#include "tool/countdown.h"
#include "tool/economies.h"
#include "tool/ir.h"
#include "tool/options.h"
#include "tool/ring.h"
#include "tool/scopes.h"
#include "tool/threads.h"

#define ALL_CODE_START 0x1000ULL
#define ALL_CODE_SIZE (~0xfffULL)

enum {
    AT_NULL = 0,
    AT_ENTRY = 9,
    /* Writing this many bytes of records costs about as much as two translations. */
    BYTES_PER_RETRANSLATION = 256 * 1024,
};

static Bool is_switched_on;
static Bool was_ever_switched_on;
static Bool is_stopped_globally;
static Bool is_wanted;
static Bool is_on;
static Bool was_ever_on;
static Bool instruments;
static Addr awaited_entry;

static Bool has_plain_translations;
static ULong instrumented_translations;
static ULong translations_while_off;
static ULong allowed_while_off = 500;

UWord program_auxiliary_value(UWord type)
{
    const UWord *entry = VG_(client_auxv);
    while (entry[0] != type && entry[0] != AT_NULL)
        entry += 2;
    return entry[1];
}

Addr program_entry_point(void)
{
    return program_auxiliary_value(AT_ENTRY);
}

/* Returns whether all translations must be discarded. */
static Bool update_wanted(void)
{
    was_ever_switched_on |= is_switched_on;
    is_wanted = is_switched_on && countdown_window_is_open() && scopes_want_tracing();
    if (!is_wanted)
        return False;
    instruments = True;
    translations_while_off = 0;
    if (!has_plain_translations)
        return False;
    has_plain_translations = False;
    instrumented_translations = 0;
    return True;
}

static Bool program_has_start_marker(void)
{
    ring_send(MESSAGE_ASK_MARKERS, NULL, 0);
    return ring_ask()->has_start_marker;
}

void tracing_init(void)
{
    ring_set_discarding(True);
}

void tracing_begin(void)
{
    is_switched_on = options.from_start == FROM_START_YES;
    if (options.from_start == FROM_START_AUTO &&
        (options_have_window() || options.traced_functions))
        is_switched_on = !program_has_start_marker();
    else if (options.from_start == FROM_START_AUTO)
        awaited_entry = program_entry_point();
    /* The loader is soon done, and so are most programs that a traced one starts. */
    if (awaited_entry || options.family_key)
        economies_begin_haste();
    update_wanted();
}

Bool tracing_is_wanted(void)
{
    return is_wanted;
}

Bool tracing_is_on(void)
{
    return is_on;
}

Bool tracing_instruments(void)
{
    return instruments;
}

void tracing_note_translation(void)
{
    has_plain_translations |= !instruments;
    instrumented_translations += instruments;
    /* Much new code after a stop: the program has moved on. Should it come back, the allowance is
     * larger next time, so that a long loop soon stays instrumented. */
    if (instruments && !is_wanted && ++translations_while_off > allowed_while_off) {
        instruments = False;
        allowed_while_off *= 4;
    }
}

Bool tracing_starts_at(Addr pc)
{
    if (pc != awaited_entry || !awaited_entry)
        return False;
    awaited_entry = 0;
    if (!options.family_key)
        economies_end_haste();
    if (was_ever_switched_on || program_has_start_marker())
        return False;
    has_plain_translations = True; /* the stand-in that starts tracing is one */
    return True;
}

void tracing_follow_thread(ThreadId tid)
{
    Bool now = is_wanted && scopes_allow(tid);
    if (now == is_on)
        return;
    countdown_set_tracing(now);
    is_on = now;
    was_ever_on = True;
    ring_set_discarding(!is_on);
    if (is_on) {
        RING_SEND(MESSAGE_TRACING_ON, NumberEvent, thread_number(tid));
        threads_announce_frames();
    } else {
        ring_send(EVENT_TRACING_OFF, NULL, 0);
        threads_note_tracing_off();
    }
}

Bool tracing_update(void)
{
    Bool discards = update_wanted();
    tracing_follow_thread(VG_(get_running_tid)());
    return discards;
}

static void set_switch(Bool on, Bool is_global)
{
    if (is_global)
        is_stopped_globally = !on;
    is_switched_on = on && !is_stopped_globally;
}

Bool tracing_switch(Bool on, Bool is_global)
{
    set_switch(on, is_global);
    return tracing_update();
}

static void discard_translations(void)
{
    VG_(discard_translations)(ALL_CODE_START, ALL_CODE_SIZE, "gleipnir");
}

void tracing_switch_from_outside(Bool on)
{
    set_switch(on, True);
    if (update_wanted())
        discard_translations();
}

void tracing_add_switch(IRSB *out, IRDirty *call, Addr resume)
{
    call->tmp = newIRTemp(out->tyenv, Ity_I64);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    ir_put(out, GUEST_OFFSET(CMSTART), ir_word(ALL_CODE_START));
    ir_put(out, GUEST_OFFSET(CMLEN), ir_word(ALL_CODE_SIZE));
    IRExpr *discards = ir_binop(out, Iop_CmpNE64, IRExpr_RdTmp(call->tmp), ir_word(0));
    addStmtToIRSB(out, IRStmt_Exit(discards, Ijk_InvalICache, IRConst_U64(resume), out->offsIP));
}

static void drop_idle_instrumentation(void)
{
    if (is_wanted || is_on || !instrumented_translations ||
        ring_discarded_bytes() < instrumented_translations * BYTES_PER_RETRANSLATION)
        return;
    instruments = False;
    instrumented_translations = 0;
    discard_translations();
}

void tracing_review_translations(ULong blocks_done)
{
    drop_idle_instrumentation();
    if (economies_haste_has_lasted(blocks_done)) {
        economies_end_haste();
        discard_translations();
    }
}

void tracing_explain_empty_trace(void)
{
    if (was_ever_on)
        return;
    VG_(umsg)("Gleipnir: tracing never started, so the trace has no accesses.\n");
    if (!was_ever_switched_on)
        VG_(umsg)("Make the program reach GL_START_INSTR, or run with --trace-from-start=yes.\n");
    else if (countdown_executed() <= options.trace_after && options.trace_after)
        VG_(umsg)
    ("The program ran %'llu instructions. Lower --trace-after.\n", countdown_executed());
    else VG_(umsg)(
        "No code ran where the markers, the window and the function options all allow it.\n");
}
