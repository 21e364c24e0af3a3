/* The order of sim's rows, and where their list ends: the same for one trace, a merge and samples.
 */
#ifndef GLEIPNIR_CLI_SIM_ROW_ORDER_H
#define GLEIPNIR_CLI_SIM_ROW_ORDER_H

#include "analysis/sums.h"

/* After these come the causes, in their order. */
typedef enum {
    SORT_MISSES,
    SORT_ACCESSES,
    SORT_RATE,
    SORT_NAME,
    SORT_STALLS,
    SORT_FIRST_CAUSE
} Sort;

/* As --sort takes them; ends in NULL. */
extern const char *const sort_names[];

/* What a row has in the cache that ranks. Its stalls are those of all caches. */
typedef struct {
    double accesses, misses, stalls;
    double causes[CAUSE_COUNT];
} Standing;

/* How to handle one kind of row. Each function gets `data` last. */
typedef struct {
    Standing (*standing_of)(const void *row, void *data);
    GCompareDataFunc compare_names;
    void (*add)(void *sum, const void *row, void *data); /* only limit_rows() needs it */
    void *data;
} RowKind;

/* Whether a table for people leaves the row out. */
bool is_idle(Sort sort, Standing standing);
void drop_idle_rows(GPtrArray *rows, const RowKind *kind, Sort sort);

/* Greatest first, and equal ones by name. */
void order_rows(GPtrArray *rows, const RowKind *kind, Sort sort);

/* Sums up the rows past the limit in the first of them, so that the table still adds up. Returns
 * how many those were. */
unsigned limit_rows(GPtrArray *rows, const RowKind *kind, uint64_t limit);

/* The name of that sum. The caller frees it. */
char *spell_others(unsigned count);

#endif
