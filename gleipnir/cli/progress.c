#include "cli/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_DELAY = G_USEC_PER_SEC,
    LATER_DELAY = G_USEC_PER_SEC / 5
};

static _Thread_local int64_t due;
static _Thread_local bool is_shown;

void progress_show(uint64_t done_bytes, uint64_t total_bytes)
{
    int64_t now = g_get_monotonic_time();
    if (!due)
        due = isatty(STDERR_FILENO) ? now + FIRST_DELAY : INT64_MAX;
    if (now < due)
        return;
    due = now + LATER_DELAY;
    is_shown = true;
    if (total_bytes)
        (void)fprintf(stderr, "\rreading: %.0f%%\033[K",
                      100 * (double)done_bytes / (double)total_bytes);
    else
        (void)fprintf(stderr, "\rreading: %.1f MB\033[K", (double)done_bytes / 1e6);
}

void progress_erase(void)
{
    if (is_shown)
        (void)fputs("\r\033[K", stderr);
    is_shown = false;
}

void progress_disable(void)
{
    due = INT64_MAX;
}
