/* What `gleipnir diff` found, and the ways to tell it. */
#ifndef GLEIPNIR_CLI_DIFF_COMPARISON_H
#define GLEIPNIR_CLI_DIFF_COMPARISON_H

#include "analysis/diff/alignment.h"
#include "analysis/diff/changes.h"
#include "cli/placing.h"
#include "cli/table.h"

typedef struct {
    const char *names[2];
    const PlacingPlan *plan;
    Trait by;
    uint64_t limit; /* of rows */
    RowChange total;
    const GArray *changes;
    Course *const *courses;
    const Alignment *alignment;
    const GArray *partings;
} Comparison;

void comparison_print(const Comparison *comparison, TableFormat format);

/* On failure, says why. */
bool comparison_write_page(const Comparison *comparison, const char *path);

/* In percent; infinite from none. */
double growth(uint64_t before, uint64_t after);

#endif
