/* What a Source does with a stream of records and events, wherever they come from. */
#ifndef GLEIPNIR_READER_PLAYBACK_H
#define GLEIPNIR_READER_PLAYBACK_H

#include "names/labels.h"
#include "reader/source.h"

enum {
    RECENT_LABELS = 4096
};

typedef struct {
    uint32_t site;
    const Label *label;
} RecentLabel;

typedef struct {
    Source source;
    bool with_instructions;
    bool with_all_events;
    bool with_block_events;
    Process *process; /* NULL until it starts */
    Heap *heap;
    Replay *replay;
    Runner *runner; /* the source's, while it is in use */
    uint64_t from;  /* what comes before this instruction is replayed unseen */
    bool has_passed_from;
    bool has_stopped;

    Labels *labels;
    RecentLabel recent_labels[RECENT_LABELS];
    GString *text; /* an event's line */
    char label[MAX_LABEL_BYTES];
    Batch batch;
} Playback;

/* It starts as zeros, and borrows the tables. The caller adds the source's read, seek and free. */
void playback_init(Playback *playback, Tables *tables, unsigned flags);
void playback_deinit(Playback *playback);

/* Takes over the process. */
void playback_start(Playback *playback, Process *process, Heap *heap, VariableFinder finder);

void playback_settle(Playback *playback);

/* Settles, and forgets the process if it has started. */
void playback_end(Playback *playback);

void playback_skip_to(Playback *playback, uint64_t instructions);

/* Each sets the batch, which may be empty. The first takes some of the records up to the next event
 * or `end`, and returns where it stopped. */
const uint8_t *playback_records(Playback *playback, const uint8_t *start, const uint8_t *end,
                                gleipnir_batch *batch);
void playback_event(Playback *playback, const Event *event, gleipnir_batch *batch);

#define KILLED_WHILE_RECORDED "the trace is cut short: the program was killed while it was recorded"

#endif
