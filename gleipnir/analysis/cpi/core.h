/* What the estimate keeps of each core, and what all cores share. */
#ifndef GLEIPNIR_ANALYSIS_CPI_CORE_H
#define GLEIPNIR_ANALYSIS_CPI_CORE_H

#include "analysis/cpi.h"
#include "analysis/cpi/plans.h"
#include "analysis/cpi/predictor.h"

enum {
    WINDOW_GRAIN = 8, /* instructions */
    WINDOW_CELLS = 512,
    CELLS_AT_ONCE = 3,
    MAX_BUFFERS = 256,
    STORE_ENTRIES = 256,
    LINE_ENTRIES = 512,
    PAGE_ENTRIES = 64,
    STRIDE_ENTRIES = 256,
    STREAM_BITS = 6,
    SUSPECTS = 64
};

/* When a line or a translation is there. */
typedef struct {
    uint64_t place;
    double time;
} Arrival;

/* Misses that a prefetcher takes for a pattern. */
typedef struct {
    uint64_t last; /* the address of the latest */
    uint64_t stride;
    double began; /* no line is sent for before this */
} Pattern;

/* A miss that has yet to get its share of the stalls. */
typedef struct {
    uint32_t owner;
    uint32_t cache;
    double wait; /* while no earlier miss was waited for */
} Suspect;

typedef struct {
    Times dispatched; /* when the latest fetch entered the window */
    Times retired;    /* when all so far has left it */
} Clocks;

typedef struct {
    Times ready[TIMED_REGISTERS];
    Clocks clocks;
    uint64_t instructions;
    const FetchPlan *plan;                      /* of the latest fetch */
    const Task *task;                           /* the next of its tasks */
    Times window[WINDOW_CELLS + CELLS_AT_ONCE]; /* `retired`, by instruction */
    uint64_t stored_at[STORE_ENTRIES];
    Times stored_when[STORE_ENTRIES];

    Predictor predictor;
    uint64_t branches;
    uint64_t mispredictions;
    double branch_stalls;

    Arrival lines[LINE_ENTRIES];
    Arrival pages[PAGE_ENTRIES];
    double buffers[MAX_BUFFERS]; /* when each is free; they take turns */
    unsigned next_buffer;
    double free_path; /* when the first level can take in another line */
    double last_arrival;
    Pattern streams[1 << STREAM_BITS]; /* by page */
    Pattern strides[STRIDE_ENTRIES];   /* by owner */

    Suspect suspects[SUSPECTS];
    unsigned suspect_count;
    double waited_until;
    double charged;
} TimedCore;

struct Cpi {
    Stage stage;
    CpiParameters parameters;
    unsigned cache_count;
    MissMask tlbs;
    unsigned line_shift;
    double penalties[MAX_CACHES];
    GHashTable *plan_numbers;
    GPtrArray *plans;
    GPtrArray *owner_plans; /* NULL for data */
    GArray *stalls;         /* of double, by owner and then cache */
    double miss_stalls[MAX_CACHES];
    TimedCore *cores[MAX_CORES];
};

/* Returns when the reference, which could start at `start`, goes on as a hit would. A store goes on
 * without its line, once that is sent for. The core's clocks must be up to date. */
double time_miss(Cpi *cpi, TimedCore *core, const Reference *reference, MissMask misses,
                 double start);

/* Shares out what the misses have cost since the last time. */
void charge_suspects(Cpi *cpi, TimedCore *core);

#endif
