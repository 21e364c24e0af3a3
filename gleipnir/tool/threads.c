#include "tool/threads.h"

#include "tool/allocators.h"
#include "tool/amd64.h"
#include "tool/countdown.h"
#include "tool/description.h"
#include "tool/faults.h"
#include "tool/landings.h"
#include "tool/ring.h"
#include "tool/scopes.h"
#include "tool/stack_pin.h"
#include "tool/synchronisation.h"
#include "tool/thread_locals.h"
#include "tool/tracing.h"
#include "tool/unwind.h"

typedef struct {
    UInt number; /* 0 if the slot is free; unlike Valgrind's ids, never used twice */
    Bool ran_untraced;
    ThreadLayoutEvent layout;
    SignalEvent signal; /* being delivered, if it has a number */
} Thread;

static Thread *threads;
static ThreadId highest_tid;
static UInt last_number;
static UInt announced_number; /* whose records the recorder takes the next ones for */
static Bool block_is_running;
static ULong start_time;

static ULong nanoseconds_now(void)
{
    struct vki_timespec now;
    VG_(clock_gettime)(&now, VKI_CLOCK_MONOTONIC);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

UInt thread_number(ThreadId tid)
{
    return threads[tid].number;
}

ThreadId threads_highest_id(void)
{
    return highest_tid;
}

static void announce_switch(ThreadId tid)
{
    if (announced_number == threads[tid].number)
        return;
    announced_number = threads[tid].number;
    UInt cpu = 0;
    amd64_syscall(__NR_getcpu, (UWord)&cpu, 0, 0, 0);
    RING_SEND(EVENT_THREAD_SWITCH, ThreadSwitchEvent, announced_number, cpu,
              nanoseconds_now() - start_time);
}

/* Valgrind takes a new thread's stack to be the whole mapping that holds it. That is right only
 * for a mapping with a guard page; the program may have carved the stack out of anything. */
static void find_stack(ThreadId tid, ThreadLayoutEvent *layout)
{
    Addr end = VG_(thread_get_stack_max)(tid) + 1;
    Addr start = end - VG_(thread_get_stack_size)(tid);
    if (layout->thread > 1) {
        const NSegment *below = VG_(am_find_nsegment)(start - 1);
        end = VG_(get_SP)(tid);
        if (!below || below->kind != SkAnonC || below->hasR)
            start = end;
    }
    layout->stack_start = start;
    layout->stack_end = end;
}

static void announce_layout(ThreadId tid)
{
    ThreadLayoutEvent *layout = &threads[tid].layout;
    Addr thread_pointer = amd64_read_register(tid, GUEST_OFFSET(FS_CONST));
    if (layout->thread && layout->thread_pointer == thread_pointer)
        return;
    if (!layout->thread) {
        layout->thread = threads[tid].number;
        find_stack(tid, layout);
    }
    if (layout->thread == 1) /* the loader sets it once it has placed the linked libraries */
        thread_locals_note_loader();
    layout->thread_pointer = thread_pointer;
    ring_send(EVENT_THREAD_LAYOUT, layout, sizeof *layout);
}

static void enter_handler(ThreadId tid)
{
    SignalEvent *signal = &threads[tid].signal;
    /* The interrupted code's flag is safe in the signal frame. */
    amd64_write_register(tid, SHADOW_OFFSET(SHADOW_REPEATING_AT), 0);
    signal->sp = VG_(get_SP)(tid);
    if (tracing_is_on()) {
        announce_switch(tid);
        ring_send(EVENT_SIGNAL, signal, sizeof *signal);
    } else {
        threads[tid].ran_untraced = True;
    }
    signal->number = 0;
}

static void before_client_code(ThreadId tid, ULong blocks_done)
{
    (void)blocks_done;
    announce_layout(tid);
    thread_locals_update(tid, threads[tid].layout.thread_pointer);
    if (threads[tid].signal.number)
        enter_handler(tid);
    scopes_resume_thread(tid);
    tracing_follow_thread(tid);
    if (tracing_is_on())
        announce_switch(tid);
    else
        threads[tid].ran_untraced = True;
    block_is_running = True;
}

static void after_client_code(ThreadId tid, ULong blocks_done)
{
    (void)tid;
    block_is_running = False;
    tracing_review_translations(blocks_done);
}

void threads_cut_running_block(ThreadId tid)
{
    Bool was_running = block_is_running;
    block_is_running = False;
    if (was_running)
        countdown_note_fault(VG_(get_IP)(tid));
    if (!was_running || !tracing_is_on())
        return;
    /* The unfinished record lies at the cursor, where the event will go. */
    static Word64 words[MAX_BLOCK_WORDS];
    SizeT size = description_most_words() * sizeof(Word64);
    ExitId exit = *(const ExitId *)ring->cursor;
    VG_(memcpy)(words, (const ExitId *)ring->cursor + 1, size);

    CutEvent *cut = ring_begin_event(EVENT_CUT, sizeof *cut + size);
    cut->exit = exit;
    cut->pc = VG_(get_IP)(tid);
    VG_(memcpy)(cut->words, words, size);
    ring_end_event();
}

static void before_signal(ThreadId tid, Int number, Bool on_alternate_stack)
{
    threads_cut_running_block(tid);
    faults_forget();
    SignalEvent *signal = &threads[tid].signal;
    if (signal->number) { /* a second signal, before the first one's handler has begun */
        before_client_code(tid, 0);
        block_is_running = False;
    }
    *signal = (SignalEvent){.number = number};
    if (on_alternate_stack) {
        signal->stack.start = VG_(thread_get_altstack_min)(tid);
        signal->stack.end = signal->stack.start + VG_(thread_get_altstack_size)(tid);
    } else {
        /* A longjmp over the signal's large frame looks like a switch to a local array. */
        landings_forget();
    }
}

static void after_signal(ThreadId tid, Int number)
{
    if (!tracing_is_on())
        return;
    announce_switch(tid);
    RING_SEND(EVENT_SIGNAL_RETURN, SignalEvent, .number = number, .sp = VG_(get_SP)(tid));
}

static void create_thread(ThreadId parent, ThreadId child)
{
    threads[child] = (Thread){.number = ++last_number};
    highest_tid = VG_MAX(highest_tid, child);
    RING_SEND(EVENT_THREAD_CREATE, ThreadCreateEvent, threads[parent].number, last_number);
}

static void begin_thread(ThreadId tid)
{
    allocators_begin_thread(tid);
    if (threads[tid].number > 1)
        return;
    stack_pin(tid);
    tracing_begin();
}

static void end_thread(ThreadId tid)
{
    scopes_end_thread(tid);
    thread_locals_end_thread(tid);
    RING_SEND(EVENT_THREAD_EXIT, NumberEvent, threads[tid].number);
    synchronisation_end_thread(tid);
    threads[tid] = (Thread){0};
}

void threads_announce_frames(void)
{
    announce_switch(VG_(get_running_tid)());
    for (ThreadId tid = 1; tid <= highest_tid; tid++) {
        if (threads[tid].ran_untraced) {
            unwind_find(tid, ~0U);
            unwind_report(tid, FRAMES_AT_START);
        }
        threads[tid].ran_untraced = False;
    }
}

void threads_note_tracing_off(void)
{
    threads[VG_(get_running_tid)()].ran_untraced = True;
    landings_forget();
}

void threads_keep_only(ThreadId tid)
{
    Thread survivor = threads[tid];
    for (ThreadId other = 1; other <= highest_tid; other++) {
        if (other != tid) {
            thread_locals_end_thread(other);
            scopes_end_thread(other);
        }
    }
    synchronisation_forget_threads();
    VG_(memset)(threads, 0, (highest_tid + 1) * sizeof *threads);
    survivor.number = survivor.layout.thread = last_number = 1;
    threads[tid] = survivor;
    announced_number = 0;
    start_time = nanoseconds_now();
    RING_SEND(EVENT_THREAD_CREATE, ThreadCreateEvent, 0, 1);
}

void threads_init(void)
{
    threads = VG_(calloc)("gleipnir.threads", VG_N_THREADS, sizeof *threads);
    start_time = nanoseconds_now();
}

void threads_register(void)
{
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(track_pre_thread_first_insn)(begin_thread);
    VG_(track_pre_thread_ll_exit)(end_thread);
    VG_(track_start_client_code)(before_client_code);
    VG_(track_stop_client_code)(after_client_code);
    VG_(track_pre_deliver_signal)(before_signal);
    VG_(track_post_deliver_signal)(after_signal);
}
