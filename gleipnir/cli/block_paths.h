/* What the subcommands ask about the path of an access to a block, in any trace format. */
#ifndef GLEIPNIR_CLI_BLOCK_PATHS_H
#define GLEIPNIR_CLI_BLOCK_PATHS_H

#include "reader/source.h"

bool has_block_path(Source *source, const gleipnir_access *access);

/* Such as "leaf" for `leaf->hits`; to be freed. The access must have a path. */
char *block_path_root(gleipnir_reader *reader, const gleipnir_access *access);

#endif
