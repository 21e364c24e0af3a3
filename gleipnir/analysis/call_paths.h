/* Numbers the chains of calls that lead to accesses. */
#ifndef GLEIPNIR_ANALYSIS_CALL_PATHS_H
#define GLEIPNIR_ANALYSIS_CALL_PATHS_H

#include "analysis/owners.h"

/* Of a deeper stack, the innermost ones count. */
enum {
    MAX_PATH_CALLS = 256
};

typedef struct CallPaths CallPaths;

/* It adds to the rows, which start empty. */
CallPaths *call_paths_new(Source *source, GArray *rows);
void call_paths_free(CallPaths *paths);

/* The access is in the current batch of a source that knows callers. */
uint32_t call_paths_find(CallPaths *paths, const Access *access);

#endif
