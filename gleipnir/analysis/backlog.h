/* What one thread has done in the recording, but not yet in the replay. */
#ifndef GLEIPNIR_ANALYSIS_BACKLOG_H
#define GLEIPNIR_ANALYSIS_BACKLOG_H

#include "analysis/packing.h"
#include "analysis/spill.h"

typedef struct Thread Thread;

/* A place in a thread: after so many of its signals. */
typedef struct {
    Thread *thread;
    uint64_t signals;
} Signal;

typedef enum {
    CUE_REFERENCES,
    CUE_START,
    CUE_SIGNAL,
    CUE_AWAIT,
    CUE_MARK,
    CUE_EXIT,
} CueKind;

typedef struct {
    CueKind kind;
    union {
        struct {
            uint32_t count;
            bool has_offsets;
        };
        Thread *child;
        Signal awaited;
        Milestone mark;
    };
} Cue;

/* All zero but for the spill is an empty one. */
typedef struct {
    Spill *spill;
    SpillQueue queue;
    RunPacker *packer;
    RunUnpacker *unpacker;
    /* Of the last CUE_REFERENCES taken. The taker may change them, and give them to a mixer. */
    Reference *references;
    uint64_t *offsets;
} Backlog;

void backlog_add_run(Backlog *backlog, const Run *run);

/* Nothing may follow CUE_EXIT. */
void backlog_add_cue(Backlog *backlog, const Cue *cue);

/* Fails if it is empty. */
bool backlog_take(Backlog *backlog, Cue *cue);

void backlog_clear(Backlog *backlog);

#endif
