#include "tool/mappings.h"

#include "tool/callers.h"
#include "tool/captures.h"
#include "tool/description.h"
#include "tool/ring.h"
#include "tool/thread_locals.h"
#include "tool/watches.h"

static void forget_code(Addr start, SizeT size)
{
    if (!size)
        return;
    watches_forget(start, size);
    if (captures_forget(start, size))
        description_forget_all();
}

static void announce_code(Addr start, SizeT size, const NSegment *segment)
{
    const HChar *path = VG_(am_get_filename)(segment);
    if (!path)
        return;
    forget_code(start, size);
    captures_note_code(start, size);
    MapCodeMessage head = {start, segment->offset + (start - segment->start)};
    ring_send_with_text(MESSAGE_MAP_CODE, &head, sizeof head, path);
    const WatchAnswer *watched = &ring_ask()->watched;
    for (UInt i = 0; i < watched->count; i++)
        watches_add(watched->watches[i].entry, watched->watches[i].kind);
    callers_forget_all();
}

static void mapped(Addr start, SizeT size, Bool readable, Bool writable, Bool executable,
                   ULong debug_info)
{
    (void)readable, (void)writable, (void)debug_info;
    const NSegment *segment = VG_(am_find_nsegment)(start);
    const NSegment *tool = VG_(am_find_nsegment)((Addr)mapped);
    /* The core lends the program a page of the tool itself. */
    if (!segment || segment->kind != SkFileC ||
        (segment->dev == tool->dev && segment->ino == tool->ino))
        return;
    RING_SEND(EVENT_MAP_FILE, RangeEvent, start, start + size);
    if (executable)
        announce_code(start, size, segment);
}

static void unmapped(Addr start, SizeT size)
{
    forget_code(start, size);
    thread_locals_note_unmap(start, size);
    RING_SEND(EVENT_UNMAP, RangeEvent, start, start + size);
}

/* The loader protects part of a library once it has relocated it. */
static void protection_changed(Addr start, SizeT size, Bool readable, Bool writable,
                               Bool executable)
{
    (void)size, (void)readable, (void)writable, (void)executable;
    const NSegment *segment = VG_(am_find_nsegment)(start);
    if (segment && segment->kind == SkFileC)
        thread_locals_note_loader();
}

void mappings_register(void)
{
    VG_(track_change_mem_mprotect)(protection_changed);
    VG_(track_new_mem_startup)(mapped);
    VG_(track_new_mem_mmap)(mapped);
    VG_(track_die_mem_munmap)(unmapped);
}
