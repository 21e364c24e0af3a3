/* The option that describes the processor whose cycles are estimated: --processor. */
#ifndef GLEIPNIR_CLI_CPI_OPTIONS_H
#define GLEIPNIR_CLI_CPI_OPTIONS_H

#include "analysis/cpi.h"
#include "cli/command.h"

extern const GOptionEntry cpi_options[];

bool cpi_options_are_given(void);

/* From the parsed options. A bad value is bad usage. */
CpiParameters cpi_choice(void);

#endif
