/* A line on the terminal that says how far long work has come. */
#ifndef GLEIPNIR_CLI_PROGRESS_H
#define GLEIPNIR_CLI_PROGRESS_H

#include <stdint.h>

/* Shows nothing in the first second, or unless standard error is a terminal. 0 is no known total.
 */
void progress_show(uint64_t done_bytes, uint64_t total_bytes);
void progress_erase(void);

/* For when something else writes to the terminal. */
void progress_disable(void);

#endif
