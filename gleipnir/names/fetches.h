/* A cache needs far fewer fetches than there are instructions. Adjacent ones merge, and a loop that
 * stays in the cache needs none. */
#ifndef GLEIPNIR_NAMES_FETCHES_H
#define GLEIPNIR_NAMES_FETCHES_H

#include "gleipnir_reader.h"
#include "trace/tables.h"

enum {
    MAX_MERGED_INSTRUCTIONS = 255
};

/* Adjacent instructions that end in the same line of memory become one access, up to any way out of
 * their block. Its `instance` counts those after the first. */
typedef struct {
    uint32_t line_bytes; /* 0 merges none */
    bool keeps_source_lines_apart;
    /* If not 0, a run of a block may come without fetches if each is to the latest line of its set,
     * in a cache of so many. This is for a trace that is read whole. It may turn 0 at any time. */
    uint32_t cache_sets;
    void (*credit)(void *context, const gleipnir_access *fetch, uint64_t runs);
    void *context;
} Merging;

/* Whether the step joins the fetch that starts at the step `first`. `merging` may be NULL. */
bool fetch_goes_on(const Tables *tables, const Merging *merging, uint32_t first, uint32_t bytes,
                   const Step *step);

typedef struct {
    uint64_t era; /* in which its lines were last all the latest of their sets */
    uint64_t runs;
    uint32_t first_line;
    uint32_t line_count;
} FilteredExit;

typedef struct {
    FilteredExit *exits;
    uint64_t era; /* it ends when a set moves on from a line that was fetched in it */
    const Tables *tables;
    uint32_t line_bytes;
    uint32_t set_count;
    GArray *exit_storage;
    GArray *lines;
    struct CodeSet *sets;
} CodeFilter;

CodeFilter *code_filter_new(const Tables *tables, const Merging *merging);
void code_filter_free(CodeFilter *filter);

/* Makes room for the exits that the tables have. */
void code_filter_grow(CodeFilter *filter);

/* After fetches that did not pass through the filter. */
void code_filter_forget(CodeFilter *filter);

void code_filter_fetch(CodeFilter *filter, ExitId id);

/* Notes a run to this exit, and returns whether its fetches are left out. */
static inline bool code_filter_pass(CodeFilter *filter, ExitId id)
{
    FilteredExit *exit = &filter->exits[id];
    if (exit->era != filter->era) {
        code_filter_fetch(filter, id);
        return false;
    }
    exit->runs++;
    return true;
}

/* How many were left out since the last call. */
uint64_t code_filter_take_runs(CodeFilter *filter, ExitId id);

#endif
