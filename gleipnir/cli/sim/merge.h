/* Adds up the tables of several traces by name, and notes how unevenly each row is spread. Only the
 * sums are kept, so memory grows with the names and hardly with the traces. */
#ifndef GLEIPNIR_CLI_SIM_MERGE_H
#define GLEIPNIR_CLI_SIM_MERGE_H

#include "cli/cluster/roster.h"
#include "cli/sim/results.h"

/* A rank, or else a trace. */
typedef struct {
    const Attendee *attendee; /* of a rank's traces, the one with the most instructions */
    uint64_t its_instructions;
    uint64_t instructions;
    uint64_t misses[MAX_CACHES];
} Share;

/* Over the shares, of which those without the row count as 0. The first one wins a tie. */
typedef struct {
    uint64_t sum, least, greatest;
    unsigned least_share, greatest_share;
    unsigned share;   /* the one that is being added, */
    uint64_t pending; /* and its count so far */
} Spread;

typedef struct {
    json_t *row;   /* as sim prints it for programs, with its counts summed */
    Spread spread; /* of its misses, evictions or cycles */
} Cell;

/* The rows of one name. One that is about no cache stands under the cache that ranks. */
typedef struct {
    char *key;
    bool is_rest; /* the sum of those past the limit, which has no spread */
    Cell *of_cache[MAX_CACHES];
} Entry;

typedef enum {
    MERGED_LEVELS,
    MERGED_ROWS,
    MERGED_STACK,
    MERGED_SHARING, /* of the overview */
    MERGED_TABLE_COUNT
} MergedTable;

/* For one configuration. */
typedef struct {
    const Sim *sim;
    const Roster *roster;
    const HierarchyConfig *config;
    unsigned cache; /* the one that ranks the rows */
    GArray *shares;
    Spread instructions;
    bool has_several_cores;
    GPtrArray *entries[MERGED_TABLE_COUNT];
    GHashTable *by_key[MERGED_TABLE_COUNT];
} Merge;

/* What one simulation gives to a merge. */
json_t *merge_part(const Sim *sim, const View *view);

Merge *merge_new(const Sim *sim, const Roster *roster, const HierarchyConfig *config,
                 unsigned cache);
void merge_free(Merge *merge);

/* In the roster's order. It may keep and change the part's rows. */
void merge_add(Merge *merge, const Attendee *attendee, json_t *part);

/* Sorts the entries and applies the limit. It needs a share. */
void merge_finish(Merge *merge);

static inline const Share *merge_share(const Merge *merge, unsigned number)
{
    return &g_array_index(merge->shares, Share, number);
}

/* 0 if there is no such cell or column. */
uint64_t cell_count(const Cell *cell, const char *column);
uint64_t cell_accesses(const Cell *cell);
uint64_t cell_cause(const Cell *cell, Cause cause);
uint64_t entry_stalls(const Entry *entry);

static inline uint64_t cell_measure(const Cell *cell)
{
    return cell ? cell->spread.sum : 0;
}

#endif
