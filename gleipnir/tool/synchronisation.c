/* A join of a thread that has ended makes no system call, so joins are watched as functions. Their
 * pthread_t is the thread pointer. */
#include "tool/synchronisation.h"

#include "tool/amd64.h"
#include "tool/ir.h"
#include "tool/ring.h"
#include "tool/threads.h"
#include "tool/tracing.h"

enum {
    FUTEX_COMMAND_MASK = 0x7f,
    ERROR_TIMED_OUT = 110
};

typedef struct {
    VgHashNode node; /* keyed by its thread pointer */
    UInt number;
} EndedThread;

static VgHashTable *unjoined;
static Addr *awaited; /* by thread: the thread pointer of the one that it is joining */

void synchronisation_init(void)
{
    unjoined = VG_(HT_construct)("gleipnir.unjoined");
    awaited = VG_(calloc)("gleipnir.awaited", VG_N_THREADS, sizeof *awaited);
}

void synchronisation_forget_threads(void)
{
    VG_(HT_destruct)(unjoined, VG_(free));
    VG_(free)(awaited);
    synchronisation_init();
}

static void report_futex(EventKind kind, ThreadId tid, Addr address)
{
    if (tracing_is_wanted())
        RING_SEND(kind, FutexEvent, thread_number(tid), address);
}

void synchronisation_before_syscall(ThreadId tid, UInt number, const UWord *arguments)
{
    if (tracing_is_on())
        RING_SEND(EVENT_SYSCALL, SyscallEvent, thread_number(tid), number);
    if (number != __NR_futex)
        return;
    switch (arguments[1] & FUTEX_COMMAND_MASK) {
    case VKI_FUTEX_WAKE_OP:
        report_futex(EVENT_WAKE, tid, arguments[4]);
        /* fall through */
    case VKI_FUTEX_WAKE:
    case VKI_FUTEX_WAKE_BITSET:
    case VKI_FUTEX_REQUEUE:
    case VKI_FUTEX_CMP_REQUEUE:
    case VKI_FUTEX_UNLOCK_PI:
        report_futex(EVENT_WAKE, tid, arguments[0]);
        break;
    default:
        break;
    }
}

void synchronisation_after_syscall(ThreadId tid, UInt number, const UWord *arguments, SysRes result)
{
    UWord command = number == __NR_futex ? arguments[1] & FUTEX_COMMAND_MASK : ~0UL;
    if (command != VKI_FUTEX_WAIT && command != VKI_FUTEX_WAIT_BITSET &&
        command != VKI_FUTEX_LOCK_PI)
        return;
    if (!sr_isError(result))
        report_futex(EVENT_WOKEN, tid, arguments[0]);
    else if (sr_Err(result) == ERROR_TIMED_OUT)
        awaited[tid] = 0;
}

static Addr thread_pointer_of(ThreadId tid)
{
    return amd64_read_register(tid, GUEST_OFFSET(FS_CONST));
}

static Bool is_alive(Addr thread_pointer)
{
    for (ThreadId tid = 1; tid <= threads_highest_id(); tid++)
        if (thread_number(tid) && thread_pointer_of(tid) == thread_pointer)
            return True;
    return False;
}

static void begin_join(Addr thread_pointer, UWord waits)
{
    ThreadId tid = VG_(get_running_tid)();
    EndedThread *ended = VG_(HT_remove)(unjoined, thread_pointer);
    if (is_alive(thread_pointer))
        awaited[tid] = waits ? thread_pointer : 0;
    else if (ended)
        RING_SEND(EVENT_JOIN, JoinEvent, thread_number(tid), ended->number);
    VG_(free)(ended);
}

void synchronisation_add_join_hook(IRSB *out, WatchKind kind)
{
    IRExpr *thread = ir_get(out, GUEST_OFFSET(RDI));
    addStmtToIRSB(
        out, IRStmt_Dirty(IR_CALL(begin_join, mkIRExprVec_2(thread, ir_word(kind == WATCH_JOIN)))));
}

void synchronisation_end_thread(ThreadId tid)
{
    Addr thread_pointer = thread_pointer_of(tid);
    awaited[tid] = 0;
    VG_(free)(VG_(HT_remove)(unjoined, thread_pointer)); /* a detached one's */
    for (ThreadId joiner = 1; thread_pointer && joiner <= threads_highest_id(); joiner++) {
        if (awaited[joiner] == thread_pointer) {
            awaited[joiner] = 0;
            RING_SEND(EVENT_JOIN, JoinEvent, thread_number(joiner), thread_number(tid));
            return;
        }
    }
    EndedThread *ended = VG_(malloc)("gleipnir.ended", sizeof *ended);
    *ended = (EndedThread){{NULL, thread_pointer}, thread_number(tid)};
    VG_(HT_add_node)(unjoined, ended);
}
