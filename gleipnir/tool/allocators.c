#include "tool/allocators.h"

#include "tool/amd64.h"
#include "tool/callers.h"
#include "tool/descriptors.h"
#include "tool/ir.h"
#include "tool/ring.h"
#include "tool/threads.h"

enum {
    MAP_STACK = 0x20000
};

/* The outermost call only: what it calls in turn is the allocator's own business. */
typedef struct {
    Addr entry_sp; /* 0 if there is none */
    Addr return_address;
    WatchKind kind;
    Addr pointer_argument;
    SizeT size;
    CallerAnswer caller;
} Call;

static Call *calls; /* by thread */

/* After a fork, the last thread with this id may have vanished in the middle of a call. */
void allocators_begin_thread(ThreadId tid)
{
    calls[tid].entry_sp = 0;
}

void allocators_init(void)
{

    calls = VG_(calloc)("gleipnir.calls", VG_N_THREADS, sizeof *calls);
}

static void report(ThreadId tid, AllocatorAction action, Addr address, SizeT size, UInt caller)
{
    *(AllocatorMessage *)ring_begin_event(MESSAGE_ALLOCATOR, sizeof(AllocatorMessage)) =
        (AllocatorMessage){action, thread_number(tid), caller, address, size};
    ring_end_event();
}

/* A call that was left by longjmp has had its return address overwritten, or lies below us. */
static Bool is_inside(const Call *call, Addr sp)
{
    return call->entry_sp && sp <= call->entry_sp &&
           *(const Addr *)call->entry_sp == call->return_address;
}

static SizeT product(SizeT count, SizeT size)
{
    return __builtin_mul_overflow(count, size, &size) ? (SizeT)-1 : size;
}

static SizeT requested_size(WatchKind kind, UWord first, UWord second, UWord third)
{
    switch (kind) {
    case WATCH_MALLOC:
        return first;
    case WATCH_CALLOC:
        return product(first, second);
    case WATCH_REALLOCARRAY:
        return product(second, third);
    case WATCH_POSIX_MEMALIGN:
        return third;
    default:
        return second;
    }
}

static Bool reallocates(const Call *call)
{
    return (call->kind == WATCH_REALLOC || call->kind == WATCH_REALLOCARRAY) &&
           call->pointer_argument;
}

/* Returns the stack pointer at which the outermost call will have returned. */
static UWord enter_allocator(UWord kind, UWord first, UWord second, UWord third, UWord sp)
{
    ThreadId tid = VG_(get_running_tid)();
    Call *call = &calls[tid];
    if (kind == WATCH_THROW) {
        call->entry_sp = 0;
        return 0;
    }
    if (!is_inside(call, sp)) {
        descriptor_settle();
        *call = (Call){
            sp, *(const Addr *)sp, kind, first, requested_size(kind, first, second, third), {0}};
        if (kind != WATCH_FREE)
            call->caller = callers_identify(tid, call->return_address - 1, 1);
        else if (first)
            report(tid, ALLOCATOR_FREES, first, 0, 0);
        if (reallocates(call))
            report(tid, ALLOCATOR_REALLOCATES, first, 0, 0);
    }
    return call->entry_sp + sizeof(Addr);
}

static void leave_allocator(UWord target, UWord result)
{
    ThreadId tid = VG_(get_running_tid)();
    Call *call = &calls[tid];
    Bool is_ours = call->entry_sp && target == call->return_address;
    call->entry_sp = 0;
    amd64_write_register(tid, SHADOW_OFFSET(SHADOW_ALLOCATOR_RETURN), 0);
    if (!is_ours || call->kind == WATCH_FREE)
        return;
    if (call->kind == WATCH_POSIX_MEMALIGN)
        result = (UInt)result ? 0 : *(const Addr *)call->pointer_argument;

    if (reallocates(call))
        report(tid, result || !call->size ? ALLOCATOR_GAVE_UP_OLD : ALLOCATOR_KEPT_OLD,
               call->pointer_argument, 0, 0);
    if (!result)
        return;
    AllocatorAction action = ALLOCATOR_GAVE_MALLOC;
    if (call->kind == WATCH_CALLOC)
        action = ALLOCATOR_GAVE_CALLOC;
    else if (call->kind == WATCH_REALLOC || call->kind == WATCH_REALLOCARRAY)
        action = ALLOCATOR_GAVE_REALLOC;
    report(tid, action, result, call->size, call->caller.id);
    if (call->caller.descriptor_store)
        descriptor_expect(result, call->size, call->caller.id);
}

void allocator_add_entry_hook(IRSB *out, WatchKind kind)
{
    IRExpr *first = ir_get(out, GUEST_OFFSET(RDI));
    IRExpr *second = ir_get(out, GUEST_OFFSET(RSI));
    IRExpr *third = ir_get(out, GUEST_OFFSET(RDX));
    IRExpr *sp = ir_get(out, GUEST_OFFSET(RSP));
    IRDirty *call =
        IR_CALL(enter_allocator, mkIRExprVec_5(ir_word(kind), first, second, third, sp));
    call->tmp = newIRTemp(out->tyenv, Ity_I64);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    ir_put(out, SHADOW_OFFSET(SHADOW_ALLOCATOR_RETURN), IRExpr_RdTmp(call->tmp));
}

void allocator_add_return_hook(IRSB *out)
{
    IRExpr *awaited = ir_get(out, SHADOW_OFFSET(SHADOW_ALLOCATOR_RETURN));
    IRExpr *sp = ir_get(out, GUEST_OFFSET(RSP));
    IRDirty *call =
        IR_CALL(leave_allocator, mkIRExprVec_2(out->next, ir_get(out, GUEST_OFFSET(RAX))));
    call->guard = ir_binop(out, Iop_CmpEQ64, sp, awaited);
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

void allocator_note_syscall(ThreadId tid, UInt number, const UWord *arguments, SysRes result)
{
    if ((number != __NR_mmap && number != __NR_mremap) || sr_isError(result) ||
        is_inside(&calls[tid], VG_(get_SP)(tid)) ||
        (number == __NR_mmap && arguments[3] & MAP_STACK))
        return;
    UInt caller = callers_identify(tid, VG_(get_IP)(tid), 0).id;
    report(tid, ALLOCATOR_MAPPED, sr_Res(result), arguments[number == __NR_mmap ? 1 : 2], caller);
}
