/* Counts the accesses of a live stream, and the pages that they touch. */
#ifndef GLEIPNIR_RECORDER_COUNTERS_H
#define GLEIPNIR_RECORDER_COUNTERS_H

#include "trace/events.h"
#include "trace/tables.h"

typedef struct Counters Counters;

Counters *counters_new(const Tables *tables, bool with_pages);

/* There is no event among the records. */
void counters_add_records(Counters *counters, const uint8_t *at, const uint8_t *end);

/* Counts a cut block, starts again for a new trace, and fills in the events that report counts. */
void counters_follow_event(Counters *counters, Event *event);

#endif
