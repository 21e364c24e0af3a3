/* The options that describe caches: --cache, --D1 and the like. */
#ifndef GLEIPNIR_CLI_CACHE_OPTIONS_H
#define GLEIPNIR_CLI_CACHE_OPTIONS_H

#include "cache/config.h"
#include "cli/command.h"

extern const GOptionEntry cache_options[];

/* From the parsed options: a HierarchyConfig for each combination of the repeated ones. An
 * impossible one is bad usage. */
GArray *cache_configurations(void);

/* The cache that --level names, or without it the first for data. A wrong name is bad usage. */
unsigned cache_choice(const HierarchyConfig *config, const char *level);

#endif
