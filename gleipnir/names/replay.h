/* Expands a stream's records into batches of accesses, each with its segment and variable. */
#ifndef GLEIPNIR_NAMES_REPLAY_H
#define GLEIPNIR_NAMES_REPLAY_H

#include "gleipnir_reader.h"
#include "trace/address_map.h"
#include "trace/heap.h"

typedef gleipnir_access Access;

/* A batch stays in the first-level cache. Its last block may go past the target. */
enum {
    BATCH_TARGET = 256,
    BATCH_CAPACITY = BATCH_TARGET + MAX_BLOCK_STEPS
};

/* All of one thread. */
typedef struct {
    size_t count;
    Access accesses[BATCH_CAPACITY];
} Batch;

/* Adjacent instructions that end in the same line of memory become one access, up to any way out of
 * their block. Its `instance` counts those after the first. */
typedef struct {
    uint32_t line_bytes; /* 0 merges none */
    bool keeps_source_lines_apart;
} Merging;

typedef struct Namer Namer;
typedef struct Replay Replay;

Replay *replay_new(Process *process, Heap *heap, VariableFinder finder, bool with_instructions);

/* Before the first record. */
void replay_merge_instructions(Replay *replay, Merging merging);

/* For running records elsewhere, in place of replay_records(). */
Namer *replay_namer(Replay *replay);

void replay_free(Replay *replay);

typedef struct {
    uint64_t words[MAX_VALUE_BYTES / sizeof(uint64_t)];
    size_t size;
} AccessValue;

/* Needed for a stream with values. They lie at their accesses' indexes in the last batch, and the
 * caller sets each one's size to 0 before the next. */
AccessValue *replay_keep_values(Replay *replay);

/* Fills the batch from the records up to the next event or `end`, short of any that would take the
 * process past `until` instructions. Returns where it stopped. */
const uint8_t *replay_records(Replay *replay, const uint8_t *at, const uint8_t *end, uint64_t until,
                              Batch *batch);

/* Applies the event to the process. The batch gets the accesses of a cut block. */
void replay_event(Replay *replay, const Event *event, Batch *batch);

/* Stores the calls that led to the n-th access of the last batch, innermost first, as rows of
 * instructions. Returns how many it stored. */
size_t replay_callers(const Replay *replay, size_t access, uint32_t *calls, size_t capacity);

/* How many accesses of the last batch, from the n-th on, surely have the same callers. */
size_t replay_same_callers(const Replay *replay, size_t access, const Batch *batch);

#endif
