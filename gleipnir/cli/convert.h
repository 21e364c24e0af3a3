/* Writes filtered traces in one format. It is the body of dump and of export. */
#ifndef GLEIPNIR_CLI_CONVERT_H
#define GLEIPNIR_CLI_CONVERT_H

#include "cli/filter.h"
#include "cli/formats/format.h"

extern const GOptionEntry convert_options[];

/* As given with -o, or NULL. */
const char *convert_output_name(void);

/* Returns the exit status. */
int convert(const Arguments *arguments, const Format *format);

#endif
