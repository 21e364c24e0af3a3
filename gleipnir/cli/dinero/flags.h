/* Dinero IV's command line. */
#ifndef GLEIPNIR_CLI_DINERO_FLAGS_H
#define GLEIPNIR_CLI_DINERO_FLAGS_H

#include "cache/dinero.h"

typedef struct {
    HierarchyConfig config; /* names are like "l1-d" */
    DineroPolicy policies[MAX_CACHES];
    uint64_t skip_count;
    uint64_t flush_count;
    uint64_t max_count;
    uint64_t interval;
    uint64_t on_trigger;
    uint64_t off_trigger;
    uint64_t variables; /* rows for each cache */
    bool is_binary;
    bool combines;
} DineroFlags;

/* Removes the flags from the words. Here and below, a mistake is bad usage. */
void dinero_flags_take(int *count, char **words);

DineroFlags dinero_flags_check(void);

/* With their defaults, after the check. */
void dinero_flags_print(void);

#endif
