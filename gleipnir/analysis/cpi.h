/* The observer that estimates cycles, and says what they go to. docs/cycles.md gives its model. */
#ifndef GLEIPNIR_ANALYSIS_CPI_H
#define GLEIPNIR_ANALYSIS_CPI_H

#include "analysis/stream.h"
#include "cache/config.h"

/* X(name, default, least, most). From `transfer` on they are cycles. */
#define FOR_EACH_CPI_PARAMETER(X)                                                                  \
    X(width, 4, 1, 16)                                                                             \
    X(window, 256, 16, 2048)                                                                       \
    X(buffers, 16, 1, 256)                                                                         \
    X(prefetch, 1, 0, 1)                                                                           \
    X(transfer, 2, 0, 100000)                                                                      \
    X(l1, 4, 1, 100000)                                                                            \
    X(l2, 14, 1, 100000)                                                                           \
    X(ll, 50, 1, 100000)                                                                           \
    X(memory, 250, 1, 100000)                                                                      \
    X(stlb, 7, 0, 100000)                                                                          \
    X(walk, 30, 0, 100000)                                                                         \
    X(mispredict, 15, 0, 100000)

typedef struct {
#define X(name, usual, least, most) unsigned name;
    FOR_EACH_CPI_PARAMETER(X)
#undef X
} CpiParameters;

#define CPI_DEFAULT(name, usual, least, most) usual,
#define DEFAULT_CPI_PARAMETERS ((CpiParameters){FOR_EACH_CPI_PARAMETER(CPI_DEFAULT)})

/* Sums over the cores. The parts, from `issue` on, add up to `cycles`. */
typedef struct {
    uint64_t instructions;
    uint64_t branches;
    uint64_t mispredictions;
    double cycles;
    double busiest_core;
    double issue;
    double dependences;
    double branch_stalls;
    double miss_stalls[MAX_CACHES]; /* of the accesses that missed this cache and none below */
} CpiStack;

typedef struct Cpi Cpi;

/* Its stage is the observer of a simulation of this hierarchy. */
Cpi *cpi_new(const HierarchyConfig *config, const CpiParameters *parameters);
void cpi_free(Cpi *cpi);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cpi, cpi_free)
Stage *cpi_stage(Cpi *cpi);

/* Last of all changes to the options: it needs every fetch and every access. */
void cpi_suit(StreamOptions *options);

/* Fails unless the trace has the bytes of its instructions. */
bool cpi_check(const Source *source, GError **error);

/* So far; between runs. The stream may jump between two runs, at the cost of one misprediction.
 * Until the stage has finished, `dependences` holds the stalls of the last few dozen misses. */
CpiStack cpi_stack(const Cpi *cpi);

/* The owner's share of miss_stalls[cache], and of all of them. */
double cpi_stalls_in(const Cpi *cpi, uint32_t owner, unsigned cache);
double cpi_stalls(const Cpi *cpi, uint32_t owner);

/* What an access that misses this cache and none below takes longer than a hit. */
double cpi_penalty(const Cpi *cpi, unsigned cache);

const CpiParameters *cpi_parameters(const Cpi *cpi);

#endif
