/* Expands a stream's records into batches of accesses, each with its segment and variable. */
#ifndef GLEIPNIR_NAMES_REPLAY_H
#define GLEIPNIR_NAMES_REPLAY_H

#include "gleipnir_reader.h"
#include "trace/process.h"
#include "trace/sink.h"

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

typedef struct Replay Replay;

Replay *replay_new(Process *process, VariableFinder finder, bool with_instructions);
void replay_free(Replay *replay);

/* Fills the batch from the records up to the next event or `end`. Returns where it stopped. */
const uint8_t *replay_records(Replay *replay, const uint8_t *at, const uint8_t *end, Batch *batch);

/* Applies the event to the process. The batch gets the accesses of a cut block. */
void replay_event(Replay *replay, const Event *event, Batch *batch);

#endif
