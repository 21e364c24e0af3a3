#include "tool/launch.h"

#include "recorder/protocol.h"
#include "tool/amd64.h"
#include "tool/core_private.h"

enum {
    SOCK_CLOEXEC = 02000000,
    PR_SET_CHILD_SUBREAPER = 36,
    PR_GET_CHILD_SUBREAPER = 37,
    NR_CLOSE_RANGE = 436
};

#define LIBRARY_PATH "LD_LIBRARY_PATH="

__attribute__((noreturn)) static void fail(const HChar *path, Long error)
{
    VG_(fmsg)("Gleipnir cannot start %s: %s.\n", path, VG_(strerror)(-error));
    if (error == -VKI_ENOENT || error == -VKI_EACCES)
        VG_(fmsg)("It belongs beside the tool. Install Gleipnir again, or correct VALGRIND_LIB.\n");
    VG_(exit)(1);
}

void make_socket_pair(Int sockets[2])
{
    Long result = amd64_syscall(__NR_socketpair, VKI_AF_UNIX, VKI_SOCK_STREAM | SOCK_CLOEXEC, 0,
                                (UWord)sockets);
    if (result < 0)
        fail(RECORDER_NAME, result);
}

/* The recorder finds the socket on its standard input. It reports a failed exec on `errors`. */
static void become_recorder(const HChar *path, Int socket, Int errors)
{
    const HChar *arguments[] = {path, PROTOCOL_VERSION, NULL};
    /* Of the program's environment, only the library path can be meant for us. GLib's own allocator
     * has locks that a fork could leave held. */
    const HChar *environment[] = {"G_SLICE=always-malloc", NULL, NULL};
    for (HChar **entry = VG_(client_envp); *entry; entry++)
        if (VG_STREQN(sizeof LIBRARY_PATH - 1, *entry, LIBRARY_PATH))
            environment[1] = *entry;
    amd64_syscall(__NR_setsid, 0, 0, 0, 0);
    VG_(dup2)(socket, 0);
    Long error = amd64_syscall(__NR_execve, (UWord)path, (UWord)arguments, (UWord)environment, 0);
    VG_(write)(errors, &error, sizeof error);
}

static Bool adopts_orphans(void)
{
    Int is_subreaper = 0;
    amd64_syscall(__NR_prctl, PR_GET_CHILD_SUBREAPER, (UWord)&is_subreaper, 0, 0);
    return is_subreaper || VG_(getpid)() == 1;
}

static void close_every_descriptor(void)
{
    if (amd64_syscall(NR_CLOSE_RANGE, 0, ~0U, 0, 0) == 0)
        return;
    struct vki_rlimit limit; /* before Linux 5.9 */
    VG_(getrlimit)(VKI_RLIMIT_NOFILE, &limit);
    for (UWord descriptor = 0; descriptor < limit.rlim_cur; descriptor++)
        VG_(close)((Int)descriptor);
}

/* Stays the parent of the recorder, and of those that it forks, until the last has ended. */
static void foster_recorders(void)
{
    amd64_syscall(__NR_setsid, 0, 0, 0, 0);
    amd64_syscall(__NR_prctl, PR_SET_CHILD_SUBREAPER, 1, 0, 0);
    close_every_descriptor();
    while (amd64_syscall(__NR_wait4, -1, 0, 0, 0) != -VKI_ECHILD)
        continue;
}

/* A child with no exit signal sends no SIGCHLD and is hidden from wait(), but an exec would undo
 * that. So it starts the recorder and leaves it to init, or stays if the program would adopt it. */
static void fork_twice(const HChar *path, Int socket, Int errors)
{
    Bool child_stays = adopts_orphans();
    Long child = amd64_syscall(__NR_clone, 0, 0, 0, 0);
    if (child < 0)
        fail(path, child);
    if (child == 0) {
        Long grandchild = amd64_syscall(__NR_fork, 0, 0, 0, 0);
        if (grandchild == 0)
            become_recorder(path, socket, errors);
        else if (grandchild < 0)
            VG_(write)(errors, &grandchild, sizeof grandchild);
        else if (child_stays)
            foster_recorders();
        amd64_syscall(__NR_exit, 0, 0, 0, 0);
    }
    if (!child_stays)
        VG_(waitpid)((Int)child, NULL, (Int)__VKI_WCLONE);
}

Int launch_recorder(void)
{
    HChar path[VKI_PATH_MAX];
    VG_(snprintf)(path, sizeof path, "%s/%s", VG_(libdir), RECORDER_NAME);

    /* Moved up at once: the program may have been started with 0, 1 or 2 closed. */
    Int sockets[2];
    Int errors[2];
    make_socket_pair(sockets);
    make_socket_pair(errors);
    sockets[1] = VG_(safe_fd)(sockets[1]);
    errors[1] = VG_(safe_fd)(errors[1]);
    fork_twice(path, sockets[1], errors[1]);
    VG_(close)(sockets[1]);
    VG_(close)(errors[1]);

    Long error;
    if (VG_(read)(errors[0], &error, sizeof error) == sizeof error)
        fail(path, error);
    VG_(close)(errors[0]);
    return sockets[0];
}
