/* Misses and cycles of a whole run from its samples. Each interval allows for chance, for outcomes
 * that warming left in doubt, and for code that no sample saw. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_ESTIMATES_H
#define GLEIPNIR_ANALYSIS_SAMPLING_ESTIMATES_H

#include "analysis/sampling/expansion.h"

typedef struct {
    double value;
    double low; /* with 95% confidence */
    double high;
    bool is_cold; /* so much is in doubt that the value is a mere guess */
} Figure;

typedef struct {
    Expansion *expansion;
    const HierarchyConfig *config;
    Footprint footprints[MAX_CACHES];
    double unseen[KIND_COUNT];      /* accesses by code that no sample saw */
    double *unseen_squares[2];      /* by function, for data and code; see unseen_square() */
    double unseen_steps[2];         /* that ran at all, for data and code */
    Figure miss_cycles[MAX_CACHES]; /* of one more; its bounds part only if none was timed */
} Estimates;

Estimates *estimates_new(const Sampler *sampler);
void estimates_free(Estimates *estimates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Estimates, estimates_free)

/* In place of a cache, these name other quantities. */
enum {
    QUANTITY_CYCLES = MAX_CACHES,
    QUANTITY_STALLS
};

/* The best guess at a quantity, in code that was seen. */
Formula estimates_formula(const Estimates *estimates, unsigned quantity);

/* What belongs to no owner: the part of unseen code, and the misses of a cache that holds all. It
 * takes the sum over the owners. */
Figure estimates_rest(const Estimates *estimates, unsigned quantity, double of_owners);

Figure estimates_total(const Estimates *estimates, unsigned quantity);

/* For each row, without the rest; the caller frees the result. Rows that are `of_code` have nothing
 * in other functions than their owners'. */
Figure *estimates_rows(const Estimates *estimates, unsigned quantity, RowMap rows, bool of_code);

#endif
