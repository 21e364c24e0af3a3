#include "tool/unwind.h"

#include "tool/ring.h"

enum {
    FRAMES_PER_EVENT = 1024
};

/* Innermost first. */
static Addr *pcs;
static Addr *sps;
static Addr *bps;
static UInt capacity;

static UInt unwind(ThreadId tid)
{
    UInt count = capacity ? VG_(get_StackTrace)(tid, pcs, capacity, sps, bps, 0) : 0;
    if (count < capacity)
        return count;
    capacity = capacity ? 4 * capacity : 256;
    pcs = VG_(realloc)("gleipnir.unwind", pcs, 3 * sizeof(Addr) * capacity);
    sps = pcs + capacity;
    bps = sps + capacity;
    return unwind(tid);
}

void unwind_and_report(ThreadId tid, UInt thread_number)
{
    /* A frame's CFA is its caller's stack pointer, so the outermost frame has none. */
    UInt found = unwind(tid);
    UInt left = 0;
    while (left + 1 < found && sps[left + 1] > sps[left])
        left++;

    Bool continued = False;
    do {
        UInt count = VG_MIN(left, FRAMES_PER_EVENT);
        FramesEvent *event =
            ring_begin_event(EVENT_FRAMES, sizeof *event + count * sizeof(UnwoundFrame));
        event->thread = thread_number;
        event->continued = continued;
        event->sp = VG_(get_SP)(tid);
        for (UInt i = 0; i < count; i++) {
            left--;
            event->frames[i] = (UnwoundFrame){sps[left + 1], pcs[left], sps[left], bps[left], 0};
        }
        ring_end_event();
        continued = True;
    } while (left);
}
