/* Faults twice inside the guard, which must contain it, then outside, which must end the process.
 */
#include <glib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "debuginfo/guard.h"

static void write_to(void *address)
{
    *(volatile char *)address = 0;
}

int main(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    void *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 2; i++)
        if (guard_run(write_to, forbidden))
            return 1;
    g_printerr("contained twice\n");
    write_to(forbidden);
    return 0;
}
