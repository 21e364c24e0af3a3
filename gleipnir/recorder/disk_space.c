#include "recorder/disk_space.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    BYTES_BETWEEN_LOOKS = 1 << 20,
    /* The user then has three times as long as the run has taken. */
    LEAST_ROOM_PER_BYTE = 3
};

/* UINT64_MAX if nothing is known to limit it. */
static uint64_t room_left(const Output *output)
{
    struct stat file;
    struct statvfs disk;
    struct rlimit limit;
    int descriptor = output_descriptor(output);
    if (fstat(descriptor, &file) < 0 || !S_ISREG(file.st_mode))
        return UINT64_MAX;
    uint64_t room = UINT64_MAX;
    if (fstatvfs(descriptor, &disk) == 0 && disk.f_blocks)
        room = disk.f_bavail * disk.f_frsize;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0)
        room = MIN(room, limit.rlim_cur - MIN(limit.rlim_cur, (uint64_t)file.st_size));
    return room;
}

void disk_watch(DiskWatch *watch, const Output *output, Link *link)
{
    uint64_t size = output_size(output);
    if (size <= watch->next_look)
        return;
    watch->next_look = size + BYTES_BETWEEN_LOOKS;
    uint64_t room = room_left(output);
    if (room / LEAST_ROOM_PER_BYTE > size)
        return;
    watch->next_look = UINT64_MAX;
    g_autofree char *message =
        g_strdup_printf("the text trace %s has reached %.0f MB, and has room for %.0f MB more.\n"
                        "With --out-format=binary, or `gleipnir record`, it would be far smaller.",
                        output_file_name(output), (double)size / 1e6, (double)room / 1e6);
    link_warn(link, message);
}
