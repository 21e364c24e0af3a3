#include "tool/shared_memory.h"

#include "tool/amd64.h"
#include "tool/core_private.h"

/* From the kernel's headers; Valgrind's copy leaves them out. */
enum {
    IPC_PRIVATE = 0,
    IPC_RMID = 0,
    SHM_REMAP = 040000
};

static Long attach(Long id, void *pages)
{
    return amd64_syscall(__NR_shmat, id, (UWord)pages, SHM_REMAP, 0);
}

Int shared_memory_create(void *pages, SizeT size)
{
    Long id = amd64_syscall(__NR_shmget, IPC_PRIVATE, size, 0600, 0);
    Long result = id;
    if (id >= 0) {
        result = attach(id, pages);
        amd64_syscall(__NR_shmctl, id, IPC_RMID, 0, 0);
    }
    if (result < 0) {
        VG_(fmsg)
        ("Gleipnir cannot get %lu bytes of shared memory: %s. See `ipcs -l`.\n", size,
         VG_(strerror)(-result));
        VG_(exit)(1);
    }
    return (Int)id;
}

Bool shared_memory_join(Int id, Int creator, void *pages, SizeT size)
{
    struct vki_shmid64_ds facts = {0};
    return amd64_syscall(__NR_shmctl, id, VKI_IPC_STAT, (UWord)&facts, 0) == 0 &&
           facts.shm_cpid == creator && facts.shm_segsz == size && attach(id, pages) >= 0;
}
