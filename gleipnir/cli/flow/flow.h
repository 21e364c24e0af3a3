/* Writes a trace in a format that follows control flow. */
#ifndef GLEIPNIR_CLI_FLOW_FLOW_H
#define GLEIPNIR_CLI_FLOW_FLOW_H

#include "cli/flow/sequences.h"

/* Returns the exit status. */
int export_flow(const Arguments *arguments, const FlowFormat *format, const char *output_name);

#endif
