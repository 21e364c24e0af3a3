/* Warns before a text trace fills its disk or reaches the limit on file sizes. */
#ifndef GLEIPNIR_RECORDER_DISK_SPACE_H
#define GLEIPNIR_RECORDER_DISK_SPACE_H

#include "recorder/link.h"
#include "trace/output.h"

typedef struct {
    uint64_t next_look; /* the trace's size at which to look again; UINT64_MAX for never */
} DiskWatch;

/* Cheap enough for every segment. Warns at most once. */
void disk_watch(DiskWatch *watch, const Output *output, Link *link);

#endif
