#include "trace/affinity.h"

#include <glib.h>

void affinity_avoid(int processor)
{
    /* Noted once, because a new thread inherits its creator's narrowed set. */
    static cpu_set_t allowed;
    static gsize is_known;
    if (g_once_init_enter(&is_known)) {
        sched_getaffinity(0, sizeof allowed, &allowed);
        g_once_init_leave(&is_known, 1);
    }

    static _Thread_local int avoided = NO_PROCESSOR - 1;
    if (processor == avoided || CPU_COUNT(&allowed) < 2)
        return;
    avoided = processor;
    cpu_set_t others = allowed;
    if (processor != NO_PROCESSOR)
        CPU_CLR(processor, &others);
    sched_setaffinity(0, sizeof others, &others);
}
