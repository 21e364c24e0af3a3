/* Finds the physical addresses of the traced process, in the kernel's page map. */
#ifndef GLEIPNIR_RECORDER_PAGE_FRAMES_H
#define GLEIPNIR_RECORDER_PAGE_FRAMES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct PageFrames PageFrames;

PageFrames *page_frames_new(void);

/* Turns to this process. Fails if the kernel hides the frame of a page that is in memory. */
bool page_frames_open(PageFrames *frames, uint32_t pid, uint64_t resident, GError **error);

/* Pages may have moved. */
void page_frames_forget(PageFrames *frames);

/* 0 if the page is not in memory. */
uint64_t page_frames_translate(PageFrames *frames, uint64_t address, bool is_write);

#endif
