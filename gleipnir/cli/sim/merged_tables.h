/* A finished merge, for people and for programs. */
#ifndef GLEIPNIR_CLI_SIM_MERGED_TABLES_H
#define GLEIPNIR_CLI_SIM_MERGED_TABLES_H

#include "cli/sim/merge.h"

/* As --format=json prints it. */
json_t *merged_facts(const Merge *merge);

void print_merged(const Merge *merge);

#endif
