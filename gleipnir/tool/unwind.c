#include "tool/unwind.h"

#include "tool/amd64.h"
#include "tool/captures.h"
#include "tool/ring.h"
#include "tool/threads.h"

enum {
    FRAMES_PER_EVENT = 1024,
    DWARF_BP = 6
};

/* Innermost first. A frame's CFA is its caller's stack pointer, so there is one more of these than
 * there are frames. */
static Addr *pcs;
static Addr *sps;
static Addr *bps;
static UInt capacity;
static UInt frame_count;

static void grow(void)
{
    capacity = capacity ? 4 * capacity : 256;
    pcs = VG_(realloc)("gleipnir.unwind", pcs, 3 * sizeof(Addr) * capacity);
    sps = pcs + capacity;
    bps = sps + capacity;
}

/* Valgrind goes on past a coroutine's first function, into whatever lies above its stack. */
static Bool is_real_frame(UInt i)
{
    return i == 0 || amd64_follows_call(pcs[i] + 1) || amd64_returns_from_signal(pcs[i] + 1) ||
           amd64_returns_from_signal(pcs[i - 1] + 1);
}

Addr unwind_find(ThreadId tid, UInt limit)
{
    UInt found = 0;
    do {
        if (found == capacity)
            grow();
        found = VG_(get_StackTrace)(tid, pcs, VG_MIN(capacity, limit), sps, bps, 0);
    } while (found == capacity && found < limit);

    frame_count = 0;
    while (frame_count + 1 < found && sps[frame_count + 1] > sps[frame_count] &&
           is_real_frame(frame_count))
        frame_count++;
    return frame_count ? sps[frame_count] : 0;
}

Addr unwind_find_first(ThreadId tid)
{
    unwind_find(tid, 1);
    frame_count = 1;
    return sps[1] = sps[0] + sizeof(Addr);
}

static void send_frames(ThreadId tid, FramesOccasion occasion, UInt innermost, UInt end)
{
    FramesEvent *event =
        ring_begin_event(EVENT_FRAMES, sizeof *event + (end - innermost) * sizeof(UnwoundFrame));
    event->thread = thread_number(tid);
    event->occasion = occasion;
    event->sp = VG_(get_SP)(tid);
    UnwoundFrame *frame = event->frames;
    for (UInt i = end; i-- > innermost;)
        *frame++ = (UnwoundFrame){sps[i + 1], pcs[i], sps[i], bps[i], 0};
    ring_end_event();
}

/* Captures of registers are recovered from the frames themselves. These are of stack words. */
static Bool read_captured_word(UInt frame, const CaptureRequest *capture, ULong *value)
{
    *value = 0;
    return capture->steady && capture->load_size && capture->reg == DWARF_BP &&
           capture->pc <= pcs[frame] &&
           amd64_read_memory(bps[frame] + capture->offset, value, capture->load_size);
}

static Bool is_in_coroutine(ThreadId tid)
{
    return tid == VG_(get_running_tid)() && frame_count && !is_real_frame(frame_count);
}

void unwind_report(ThreadId tid, FramesOccasion occasion)
{
    UInt unsent = frame_count;
    if (occasion == FRAMES_AT_START && is_in_coroutine(tid)) {
        /* Its stack may be a local array, which the recorder would take for the thread's own. */
        send_frames(tid, occasion, 0, 0);
        RING_SEND(EVENT_STACK_BOUNDS, RangeEvent, sps[frame_count], sps[frame_count]);
        occasion = FRAMES_CONTINUED;
    }
    /* A landing's frames are taken or left as a whole, so they go in one event. */
    for (UInt i = frame_count; occasion != FRAMES_AT_LANDING && i-- > 0;) {
        const FunctionAnswer *function = captures_around(pcs[i]);
        Bool has_captures = function != NULL;
        if (has_captures || unsent - i == FRAMES_PER_EVENT) {
            send_frames(tid, occasion, i, unsent);
            occasion = FRAMES_CONTINUED;
            unsent = i;
        }
        for (UInt j = 0; has_captures && j < function->count; j++) {
            ULong value;
            if (read_captured_word(i, &function->captures[j], &value))
                RING_SEND(EVENT_FRAME_VALUE, FrameValueEvent, thread_number(tid),
                          function->captures[j].slot, value);
        }
    }
    if (unsent || occasion != FRAMES_CONTINUED)
        send_frames(tid, occasion, 0, unsent);
}
