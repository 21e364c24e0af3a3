/* The tables of `gleipnir reuse`. */
#ifndef GLEIPNIR_CLI_REUSE_TABLES_H
#define GLEIPNIR_CLI_REUSE_TABLES_H

#include "analysis/reuse.h"
#include "cli/table.h"

typedef struct {
    ReuseOptions options;
    TableFormat format;
    enum {
        SHOW_SUMMARY,
        SHOW_CURVE,
        SHOW_DISTANCES,
        SHOW_WORKING_SET
    } show;
    uint64_t limit; /* of the groups; 0 for none */
    GArray *sizes;  /* in lines; if there are none, all or the powers of two */
    bool has_all_sizes;
    bool names_traces; /* in a column */
    bool has_printed;
} ReuseView;

/* What makes all of its figures exact. */
unsigned reuse_view_precision(const ReuseView *view);

void reuse_view_print(ReuseView *view, const Reuse *reuse, const Tables *tables, const char *trace);

#endif
