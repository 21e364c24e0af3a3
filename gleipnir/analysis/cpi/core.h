/* What the estimate keeps of each core, and what all cores share. */
#ifndef GLEIPNIR_ANALYSIS_CPI_CORE_H
#define GLEIPNIR_ANALYSIS_CPI_CORE_H

#include "analysis/cpi.h"
#include "analysis/cpi/plans.h"
#include "analysis/cpi/predictor.h"

enum {
    WINDOW_GRAIN = 8, /* instructions */
    WINDOW_CELLS = 512,
    CELLS_AT_ONCE = 4,
    MAX_BUFFERS = 256,
    STORE_ENTRIES = 512,
    ARRIVAL_ENTRIES = 512,
    STRIDE_ENTRIES = 256,
    STREAM_BITS = 6
};

/* When the value at an address, or a line, is there. */
typedef struct {
    uint64_t place;
    Ticks time;
} Arrival;

/* Misses that a prefetcher takes for a pattern. */
typedef struct {
    uint64_t last; /* the address of the latest */
    Ticks began;   /* no line is sent for before this */
} Pattern;

typedef struct {
    Ticks dispatched; /* when the latest fetch entered the window */
    Ticks retired;    /* when all so far has left it */
    uint64_t instructions;
    const FetchPlan *plan; /* of the latest fetch */
    const Task *task;      /* the next of its tasks */
    Ticks last_arrival;
    Ticks ready[TIMED_REGISTERS];
    Ticks window[WINDOW_CELLS + CELLS_AT_ONCE]; /* `retired`, by instruction */
    Arrival stores[STORE_ENTRIES];
    Arrival lines[ARRIVAL_ENTRIES];
    Ticks buffers[MAX_BUFFERS]; /* when each is free; they take turns */
    unsigned next_buffer;
    Pattern streams[1 << STREAM_BITS]; /* by page */
    struct {
        Pattern pattern;
        uint64_t stride;
    } strides[STRIDE_ENTRIES]; /* by owner */
    Predictor predictor;
    uint64_t branches;
    uint64_t mispredictions;
    Ticks branch_stalls;
} TimedCore;

struct Cpi {
    Stage stage;
    CpiParameters parameters;
    unsigned cache_count;
    MissMask tlbs;
    unsigned line_shift;
    Ticks penalties[MAX_CACHES];
    GHashTable *plan_numbers;
    GPtrArray *plans;
    GPtrArray *owner_plans; /* NULL for data */
    GArray *stalls;         /* of Ticks, by owner and then cache */
    Ticks miss_stalls[MAX_CACHES];
    TimedCore *cores[MAX_CORES];
};

/* These take a reference that has missed, and charge what it delays `retired` by to its owner. */

/* Returns when the access, which could start at `start`, goes on as a hit would. */
Ticks time_data_miss(Cpi *cpi, TimedCore *core, const Reference *reference, MissMask misses,
                     Ticks start);
void time_fetch_miss(Cpi *cpi, TimedCore *core, const Reference *reference, MissMask misses);

#endif
