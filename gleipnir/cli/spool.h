/* Keeps what comes through a pipe, so that it can be read more than once. */
#ifndef GLEIPNIR_CLI_SPOOL_H
#define GLEIPNIR_CLI_SPOOL_H

#include <stdbool.h>

/* Whether it is standard input, a pipe or the like. */
bool is_stream(const char *path);

/* Returns the descriptor of a temporary file that has no name. On failure, says why and returns -1.
 */
int spool(const char *path, const char *name);

#endif
