#include "tool/family.h"

#include "recorder/protocol.h"
#include "tool/shared_memory.h"

static Family shared;
static Int id = -1;
static Int founder;

void family_join(Long key)
{
    id = (Int)(key >> 32);
    founder = (Int)key;
    if (key && shared_memory_join(id, founder, &shared, sizeof shared))
        return;
    id = shared_memory_create(&shared, sizeof shared);
    founder = VG_(getpid)();
}

Int family_id(void)
{
    return id;
}

Long family_key(void)
{
    return (Long)id << 32 | founder;
}

void family_fail(void)
{
    shared.failed_pid = VG_(getpid)();
    VG_(exit)(1);
}

void family_check(void)
{
    if (!shared.failed_pid || founder != VG_(getpid)())
        return;
    VG_(umsg)
    ("Gleipnir: the trace of process %d is cut short, so the run fails.\n", shared.failed_pid);
    VG_(exit)(1);
}
