/* Where a subcommand's bulk output goes. */
#ifndef GLEIPNIR_CLI_DESTINATION_H
#define GLEIPNIR_CLI_DESTINATION_H

#include "trace/output.h"

/* NULL and "-" are standard output. On failure, says why and returns NULL. */
Output *destination_open(const char *path);

/* For output that comes after long work: says now if it could not be opened, and creates nothing.
 */
bool destination_check(const char *path);

/* Returns whether all was written. Says why not, unless the pipe's reader has left. */
bool destination_close(Output *output);

/* It is bad usage if writing to the path would destroy one of the traces. */
void destination_protect(const char *path, char **traces);

#endif
