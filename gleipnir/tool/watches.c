#include "tool/watches.h"

static RangeMap *watches;

void watches_init(void)
{
    watches = VG_(newRangeMap)(VG_(malloc), "gleipnir.watches", VG_(free), WATCH_NONE);
}

void watches_add(Addr address, UInt kind)
{
    VG_(bindRangeMap)(watches, address, address, kind);
}

void watches_forget(Addr start, SizeT size)
{
    VG_(bindRangeMap)(watches, start, start + size - 1, WATCH_NONE);
}

UInt watch_at(Addr entry)
{
    UWord first;
    UWord last;
    UWord kind;
    VG_(lookupRangeMap)(&first, &last, &kind, watches, entry);
    return kind;
}
