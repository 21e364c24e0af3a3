/* Adds up a simulation's counts by variable, function and so on. */
#ifndef GLEIPNIR_ANALYSIS_SUMS_H
#define GLEIPNIR_ANALYSIS_SUMS_H

#include "analysis/groups.h"
#include "analysis/simulation.h"

enum {
    MAX_TRAITS = 3
};

typedef struct {
    Trait traits[MAX_TRAITS];
    unsigned count;
} Traits;

static inline bool is_only_total(Traits by)
{
    return by.count == 1 && by.traits[0] == BY_TOTAL;
}

/* A row for each combination of the traits that occurs. */
typedef struct {
    const Owners *owners;
    Traits by;
    Groups *groups[MAX_TRAITS];
} Grouping;

Grouping *grouping_new(const Owners *owners, Traits by);
void grouping_free(Grouping *grouping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grouping, grouping_free)

/* The n-th trait of the owner. */
const Group *grouping_get(Grouping *grouping, unsigned n, uint32_t owner);

/* The number of the owner's row in a table from keys_new(). */
uint32_t grouping_number(Grouping *grouping, GHashTable *numbers, uint32_t owner);

/* Orders two owners by the names of their rows. */
int grouping_compare_names(Grouping *grouping, uint32_t one, uint32_t other);

typedef struct {
    Counts all;
    uint64_t writes;
    uint64_t write_misses;
    uint64_t stall_cycles; /* if the simulation has an estimate */
} Sum;

void sum_add(Sum *sum, const Sum *more);
Sum sum_total(const Simulation *simulation, const Owners *owners, unsigned cache);

/* The commonest, or CAUSE_COUNT if none is known. */
Cause main_cause(const Counts *counts);
extern const char *const cause_names[CAUSE_COUNT];

typedef struct {
    uint32_t owner;       /* any of the row's */
    uint32_t worst_owner; /* one on the source line where it misses most */
    uint64_t worst_misses;
    Sum of_cache[];
} SumRow;

/* Of SumRow, in the order of their first access. Worst lines are those of the given cache. */
GPtrArray *sum_rows(const Simulation *simulation, Grouping *grouping, unsigned cache);

/* Of OwnerPair, commonest first. Each owner stands for its row. */
GArray *sum_pairs(const Simulation *simulation, Grouping *grouping, unsigned cache, PairKind kind);

#endif
