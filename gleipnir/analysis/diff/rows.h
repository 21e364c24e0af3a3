/* One run's misses by variable, line or the like, with what is needed to find each row in another
 * build. */
#ifndef GLEIPNIR_ANALYSIS_DIFF_ROWS_H
#define GLEIPNIR_ANALYSIS_DIFF_ROWS_H

#include "analysis/groups.h"
#include "analysis/placement/replays.h"
#include "analysis/placement/spread.h"

typedef struct {
    char *name;
    char *source; /* of a variable; may be NULL */
    /* No edit of other lines changes these three. Each may be empty. */
    char *stem;     /* the name, unless that holds a line number */
    char *function; /* that holds the line */
    char *file;     /* without its folder */
    uint64_t line;
    uint64_t looks; /* a bit for each thing that is known of it, by a hash */
    uint64_t accesses;
    Spread misses;
} RunRow;

/* Of RunRow. The replays have the recorded placement, and then so many random ones. */
GArray *run_rows_new(const Owners *owners, Trait by, const Replays *replays, unsigned placements);

#endif
