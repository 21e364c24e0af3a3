/* The results of `gleipnir dinero`. */
#ifndef GLEIPNIR_CLI_DINERO_TABLE_H
#define GLEIPNIR_CLI_DINERO_TABLE_H

#include "analysis/owners.h"
#include "cli/dinero/flags.h"

/* In Dinero IV's layout, to the byte. */
void dinero_print_counts(const Dinero *dinero, const DineroFlags *flags);

/* Prints nothing unless some owner has a name. */
void dinero_print_variables(const Dinero *dinero, const DineroFlags *flags, const Owners *owners);

#endif
