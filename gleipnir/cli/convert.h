/* Writes filtered traces in one format. It is the body of dump and of export. */
#ifndef GLEIPNIR_CLI_CONVERT_H
#define GLEIPNIR_CLI_CONVERT_H

#include "cli/filter.h"
#include "cli/formats/format.h"

extern const GOptionEntry convert_options[];

/* Returns the exit status. */
int convert(const Arguments *arguments, const Format *format);

#endif
