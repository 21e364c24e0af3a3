/* The counts that every row of the page has, summed over owners and ranked. */
#ifndef GLEIPNIR_REPORT_FIGURES_H
#define GLEIPNIR_REPORT_FIGURES_H

#include <jansson.h>

#include "analysis/sums.h"

/* The places in an array of figures. Each cache of data adds its misses, then their causes. */
enum {
    FIGURE_ACCESSES,
    FIGURE_WRITES,
    FIGURE_FETCHED_BYTES,
    FIGURE_USED_BYTES,
    FIGURE_FIRST_CACHE,
    FIGURES_PER_CACHE = 1 + CAUSE_COUNT
};

typedef struct {
    const Owners *owners;
    unsigned width;
    uint64_t *by_owner;
    uint64_t *total;
} Figures;

void figures_init(Figures *figures, const Simulation *simulation, const Owners *owners);
void figures_deinit(Figures *figures);

static inline const uint64_t *figures_of(const Figures *figures, uint32_t owner)
{
    return figures->by_owner + (size_t)owner * figures->width;
}

void figures_add(const Figures *figures, uint64_t *sum, const uint64_t *more);

/* Whether it is data whose share of the misses or accesses can be seen in a chart. */
bool figures_are_notable(const Figures *figures, const uint64_t *sum);

/* For sorting: the notable first, by their misses over all caches, and then by their accesses. */
int figures_compare(const Figures *figures, const uint64_t *left, const uint64_t *right);

/* Without the zeros at the end. */
json_t *figures_json(const Figures *figures, const uint64_t *sum);

typedef struct {
    uint32_t owner; /* the first */
    uint32_t place;
    uint64_t sum[];
} Rank;

typedef struct {
    Grouping *grouping;
    GPtrArray *ranks; /* costliest first */
    Rank **by_owner;
    uint32_t notable; /* how many ranks are */
} Ranking;

/* One that tells source lines apart leaves out the fetches, which may span several. */
Ranking *ranking_new(const Figures *figures, Traits by);
void ranking_free(Ranking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

/* The last trait of a rank. */
const Group *ranking_group(const Ranking *ranking, const Rank *rank);

#endif
