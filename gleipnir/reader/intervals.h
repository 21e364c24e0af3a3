/* Divides a binary trace into intervals, and tells what code ran in each without replaying any. */
#ifndef GLEIPNIR_READER_INTERVALS_H
#define GLEIPNIR_READER_INTERVALS_H

#include "reader/source.h"
#include "trace/cursor.h"

/* The chunks that start between two multiples of CHUNK_INSTRUCTIONS. That is nearly always one. */
typedef struct {
    uint64_t start; /* in instructions */
    uint64_t end;
    uint32_t first_chunk;
    uint32_t last_chunk;
    GByteArray *counts; /* as a chunk's, with exits that are all in the tables */
} Interval;

typedef struct {
    const Tables *tables;
    Interval *rows;
    uint32_t count;
    uint64_t instructions;
    bool has_threads;
} Intervals;

/* Reads a new source of a binary trace to its end. Fails at any damage. Afterwards the source can
 * only jump. */
Intervals *intervals_read(Source *source, GError **error);
void intervals_free(Intervals *intervals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intervals, intervals_free)

/* For each interval, the data accesses up to its end. The caller frees the result. */
uint64_t *intervals_accesses_so_far(const Intervals *intervals);

/* How often an exit was taken. */
typedef struct {
    Cursor rest;
    ExitId exit;
    uint64_t count;
} ExitCount;

static inline ExitCount exit_counts(const GByteArray *counts)
{
    return (ExitCount){.rest = {.rest = {counts->data, counts->len}}};
}

static inline bool exit_counts_next(ExitCount *at)
{
    if (!at->rest.rest.size)
        return false;
    at->exit += cursor_uleb(&at->rest);
    at->count = cursor_uleb(&at->rest);
    return true;
}

#endif
