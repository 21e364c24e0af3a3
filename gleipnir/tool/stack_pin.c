#include "tool/stack_pin.h"

#include "tool/amd64.h"
#include "tool/core_private.h"
#include "tool/options.h"

enum {
    /* Larger strings move the stack by multiples of this, which few caches can tell apart. */
    ROOM_FOR_STRINGS = 256 * 1024,
    LEAST_ROOM_FOR_FRAMES = 64 * 1024,
};

/* The end of argc and the vectors argv, envp and auxv, which follow each other. */
static Addr end_of_vectors(void)
{
    const UWord *entry = VG_(client_auxv);
    while (entry[0])
        entry += 2;
    return (Addr)(entry + 2);
}

void stack_pin(ThreadId tid)
{
    Addr sp = VG_(get_SP)(tid);
    SizeT size = end_of_vectors() - sp;
    Addr top = VG_(thread_get_stack_max)(tid) + 1;
    Addr pinned = VG_ROUNDDN(VG_MIN(sp - size, top - ROOM_FOR_STRINGS), ROOM_FOR_STRINGS);
    SizeT needed = top - pinned + options.stack_offset + LEAST_ROOM_FOR_FRAMES;
    pinned -= options.stack_offset;
    if (needed > VG_(thread_get_stack_size)(tid) ||
        !VG_(extend_stack)(tid, pinned - VG_STACK_REDZONE_SZB)) {
        VG_(fmsg)
        ("Gleipnir needs %lu bytes of stack for the arguments, the environment and "
         "--stack-offset. Raise --main-stacksize.\n",
         needed);
        VG_(exit)(1);
    }
    VG_(memcpy)((void *)pinned, (const void *)sp, size);
    amd64_write_register(tid, GUEST_OFFSET(RSP), pinned);
}
