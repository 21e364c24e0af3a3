#include "tool/scopes.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_seqmatch.h"
#include "tool/amd64.h"
#include "tool/ir.h"
#include "tool/lifetime.h"
#include "tool/options.h"
#include "tool/ring.h"
#include "tool/tracing.h"

#define OUTSIDE (~(Addr)0)

enum {
    ROLE_TRACED = 1,
    ROLE_IGNORED = 2,
    ROLE_FINAL = 4
};

/* The stack pointer at the outermost entry to each kind of function, or OUTSIDE. */
typedef struct {
    Addr traced;
    Addr ignored;
} Scope;

static Scope *scopes; /* by thread */
static UInt threads_inside;
static Addr exit_limit = OUTSIDE; /* of the running thread */

void scopes_init(void)
{
    scopes = VG_(malloc)("gleipnir.scopes", VG_N_THREADS * sizeof *scopes);
    for (ThreadId tid = 0; tid < VG_N_THREADS; tid++)
        scopes[tid] = (Scope){OUTSIDE, OUTSIDE};
}

static Bool any_matches(Pattern *patterns, Bool (*matches)(const HChar *, const HChar *),
                        const HChar *name)
{
    Bool any = False;
    for (Pattern *pattern = patterns; pattern; pattern = pattern->next)
        if (matches(pattern->text, name))
            any = pattern->has_matched = True;
    return any;
}

static UInt roles_of_name(const HChar *name)
{
    return any_matches(options.traced_functions, VG_(string_match), name) * ROLE_TRACED |
           any_matches(options.ignored_functions, VG_(string_match), name) * ROLE_IGNORED |
           any_matches(options.final_functions, VG_(string_match), name) * ROLE_FINAL;
}

/* A function goes by its symbol and by its name in the trace. */
static UInt roles_at(Addr pc)
{
    const HChar *symbol;
    if ((!options.traced_functions && !options.ignored_functions && !options.final_functions) ||
        !VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), pc, &symbol))
        return 0;
    UInt roles = roles_of_name(symbol);
    RING_SEND(MESSAGE_ASK_FUNCTION, AddressMessage, pc);
    return roles | roles_of_name(ring_ask()->function_name);
}

Bool scopes_watch(Addr pc)
{
    return roles_at(pc) != 0;
}

/* `libc` stands for libc.so.6 and libc-2.31.so, but not for libcrypto.so. */
static Bool names_file(const HChar *word, const HChar *file)
{
    SizeT length = VG_(strlen)(word);
    return VG_(string_match)(word, file) ||
           (VG_STREQN(length, word, file) && (file[length] == '.' || file[length] == '-'));
}

Bool scopes_ignore_code(Addr pc)
{
    const NSegment *segment = options.ignored_objects ? VG_(am_find_nsegment)(pc) : NULL;
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    return path && any_matches(options.ignored_objects, names_file, VG_(basename)(path));
}

Bool scopes_want_tracing(void)
{
    return !options.traced_functions || threads_inside;
}

Bool scopes_allow(ThreadId tid)
{
    return (!options.traced_functions || scopes[tid].traced != OUTSIDE) &&
           scopes[tid].ignored == OUTSIDE;
}

void scopes_resume_thread(ThreadId tid)
{
    exit_limit = VG_MIN(scopes[tid].traced, scopes[tid].ignored);
}

static void set_scope(ThreadId tid, Scope scope)
{
    threads_inside += (scope.traced != OUTSIDE) - (scopes[tid].traced != OUTSIDE);
    scopes[tid] = scope;
}

void scopes_end_thread(ThreadId tid)
{
    set_scope(tid, (Scope){OUTSIDE, OUTSIDE});
}

static Bool move_to(ThreadId tid, Scope scope)
{
    set_scope(tid, scope);
    scopes_resume_thread(tid);
    return tracing_update();
}

static UWord enter_function(UWord roles, Addr sp)
{
    ThreadId tid = VG_(get_running_tid)();
    Scope scope = scopes[tid];
    if (roles & ROLE_FINAL)
        lifetime_abort("--abort-at-fn");
    if (roles & ROLE_TRACED && scope.traced == OUTSIDE)
        scope.traced = sp;
    if (roles & ROLE_IGNORED && scope.ignored == OUTSIDE)
        scope.ignored = sp;
    return move_to(tid, scope);
}

/* A handler or a coroutine on a stack that lies higher has not left the function. */
static Bool has_left(ThreadId tid, Addr entry, Addr sp)
{
    Addr alternate = VG_(thread_get_altstack_min)(tid);
    SizeT alternate_size = VG_(thread_get_altstack_size)(tid);
    if (entry == OUTSIDE)
        return False;
    if ((sp - alternate < alternate_size) != (entry - alternate < alternate_size))
        return entry - alternate < alternate_size;
    return sp > entry && VG_(am_find_nsegment)(sp - 1) == VG_(am_find_nsegment)(entry);
}

/* Code stays instrumented inside an ignored function, so leaving one needs no new translations. */
static void leave_function(Addr sp)
{
    ThreadId tid = VG_(get_running_tid)();
    Scope scope = scopes[tid];
    move_to(tid, (Scope){has_left(tid, scope.traced, sp) ? OUTSIDE : scope.traced,
                         has_left(tid, scope.ignored, sp) ? OUTSIDE : scope.ignored});
}

void scopes_add_entry_hook(IRSB *out, Addr pc)
{
    UInt roles = roles_at(pc);
    if (!roles)
        return;
    IRExpr *sp = ir_get(out, GUEST_OFFSET(RSP));
    tracing_add_switch(out, IR_CALL(enter_function, mkIRExprVec_2(ir_word(roles), sp)), pc);
}

void scopes_add_exit_hook(IRSB *out)
{
    if ((!options.traced_functions && !options.ignored_functions) || out->next->tag == Iex_Const)
        return;
    ir_put(out, GUEST_OFFSET(RIP), out->next); /* a start unwinds from there */
    IRExpr *sp = ir_get(out, GUEST_OFFSET(RSP));
    IRDirty *call = IR_CALL(leave_function, mkIRExprVec_1(sp));
    call->guard =
        ir_binop(out, Iop_CmpLT64U, ir_load(out, Ity_I64, ir_word((Addr)&exit_limit)), sp);
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

void scopes_report_unmatched(void)
{
    const Pattern *lists[] = {options.traced_functions, options.ignored_functions,
                              options.final_functions};
    for (UInt i = 0; i < sizeof lists / sizeof lists[0]; i++)
        for (const Pattern *pattern = lists[i]; pattern; pattern = pattern->next)
            if (!pattern->has_matched)
                VG_(umsg)
    ("Gleipnir: no function that ran matches %s=%s. Check the name, and "
     "that the function is not inlined.\n",
     pattern->option, pattern->text);
    for (const Pattern *pattern = options.ignored_objects; pattern; pattern = pattern->next)
        if (!pattern->has_matched)
            VG_(umsg)
    ("Gleipnir: no traced code is in a file that matches %s=%s.\n", pattern->option, pattern->text);
}
