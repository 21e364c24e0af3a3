/* The tables of `gleipnir sim`. Each is an array of rows for table_print_rows(). */
#ifndef GLEIPNIR_CLI_SIM_TABLES_H
#define GLEIPNIR_CLI_SIM_TABLES_H

#include "analysis/sets.h"
#include "cli/sim/row_order.h"
#include "cli/table.h"

typedef struct {
    const Simulation *simulation;
    const Simulation *unchanged; /* with --what-if */
    const Owners *owners;
    bool is_for_people;
    bool is_for_merging; /* rows also hold the counts behind their ratios */
    bool has_several_cores;
    Traits by;
    unsigned cache; /* the one that ranks the rows */
    Sort sort;
    uint64_t limit;
} View;

extern const char *const cause_columns[CAUSE_COUNT];

json_t *levels_table(const View *view);
json_t *misses_table(const View *view);

/* For PAIR_EVICTION or PAIR_CONFLICT. */
json_t *evictions_table(const View *view, PairKind kind);
json_t *sharing_table(const View *view);
json_t *sets_table(const View *view, const Sets *sets);

/* These three need a simulation with an estimate. The caller frees the sentences. */
json_t *cycles_table(const View *view);
json_t *estimate_facts(const View *view, const CpiParameters *processor);
char *spell_estimate(const View *view);

/* For people, a long name is cut in the middle. */
void set_name(const View *view, json_t *row, const char *key, const char *name);

/* A column for each trait of the owner; or else, unless it is NULL, just `instead`. */
void set_row_names(const View *view, json_t *row, Grouping *grouping, uint32_t owner,
                   const char *instead);

/* Null if it is not known. For people, the file has no folder. */
void set_source(const View *view, json_t *row, const char *key, SourceLine source);

#endif
