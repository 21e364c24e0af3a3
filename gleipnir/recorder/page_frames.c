/* The entries are those of the kernel's Documentation/admin-guide/mm/pagemap.rst. */
#include "recorder/page_frames.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "trace/code.h"

#define ENTRY_IS_PRESENT (UINT64_C(1) << 63)
#define ENTRY_FRAME_MASK ((UINT64_C(1) << 55) - 1)

enum {
    PAGE_BYTES = 4096,
    RECENT_PAGES = 1 << 16
};

typedef struct {
    uint64_t key; /* the page's number plus the epoch */
    uint64_t entry;
    bool was_written;
} RecentPage;

struct PageFrames {
    int descriptor;
    uint64_t epoch;
    RecentPage recent[RECENT_PAGES];
};

PageFrames *page_frames_new(void)
{
    PageFrames *frames = g_new0(PageFrames, 1);
    frames->descriptor = -1;
    return frames;
}

void page_frames_forget(PageFrames *frames)
{
    frames->epoch += HASH_MULTIPLIER;
}

uint64_t page_frames_translate(PageFrames *frames, uint64_t address, bool is_write)
{
    uint64_t page = address / PAGE_BYTES;
    RecentPage *recent = &frames->recent[page % RECENT_PAGES];
    /* The first write gives the process its own copy of a page. */
    if (recent->key != page + frames->epoch || (is_write && !recent->was_written)) {
        *recent = (RecentPage){page + frames->epoch, 0, is_write};
        if (pread(frames->descriptor, &recent->entry, sizeof recent->entry,
                  (off_t)(page * sizeof recent->entry)) != sizeof recent->entry)
            recent->entry = 0;
    }
    uint64_t frame = recent->entry & ENTRY_IS_PRESENT ? recent->entry & ENTRY_FRAME_MASK : 0;
    return frame ? frame * PAGE_BYTES + address % PAGE_BYTES : 0;
}

bool page_frames_open(PageFrames *frames, uint32_t pid, uint64_t resident, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/pagemap", pid);
    if (frames->descriptor >= 0)
        close(frames->descriptor);
    frames->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    page_frames_forget(frames);
    if (frames->descriptor < 0)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "--map-phys cannot open %s: %s", path,
                    g_strerror(errno));
    else if (!page_frames_translate(frames, resident, false))
        g_set_error(
            error, G_FILE_ERROR, G_FILE_ERROR_PERM,
            "--map-phys cannot work: the kernel hides the frame numbers in %s from a process "
            "without CAP_SYS_ADMIN. Run as root, or leave the option out",
            path);
    else
        return true;
    return false;
}
