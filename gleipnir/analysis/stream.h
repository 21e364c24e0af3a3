/* Turns a reader's batches into runs of references, and feeds them to a stage on another thread. */
#ifndef GLEIPNIR_ANALYSIS_STREAM_H
#define GLEIPNIR_ANALYSIS_STREAM_H

#include "analysis/owners.h"

enum {
    NO_FETCHES = 0,
    FETCH_EACH_INSTRUCTION = 1
};

typedef struct {
    unsigned details;
    /* One of the above, or a line size: adjacent instructions that end in one such line of a binary
     * trace are one fetch, up to any branch. */
    uint32_t fetch_bytes;
    bool with_offsets;
    /* If not 0, the stages need no hit in a cache of code with so many sets and lines of
     * fetch_bytes; see held_code.h for the ways. While there is one thread, those may go to the
     * owners' repeats. The trace must be read whole, or by jumps. */
    uint32_t code_sets;
    uint32_t code_ways;
    uint32_t data_sets; /* likewise, for hits on the latest line of a set in a write-back cache */
    /* If not NULL, it says when the stage does so little on the thread that feeds it that carrying
     * the runs to another processor would cost more. */
    const _Atomic bool *is_stage_light;
} StreamOptions;

/* For gleipnir_open(). */
unsigned stream_reader_flags(const StreamOptions *options);

typedef struct Stream Stream;

/* Before the source's first read. */
Stream *stream_new(Source *source, const StreamOptions *options, Stage *stage);
void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

const Owners *stream_owners(const Stream *stream);

/* The batch is the source's latest. */
void stream_add(Stream *stream, const gleipnir_batch *batch);

/* Returns when the stage has taken all that was added. The caller may then use the stage. */
void stream_drain(Stream *stream);

/* The same, then finishes the stage. */
void stream_finish(Stream *stream);

#endif
