/* Turns the names of ELF symbols into the names that the source uses. Results are to be freed. */
#ifndef GLEIPNIR_DEBUGINFO_SYMBOL_NAMES_H
#define GLEIPNIR_DEBUGINFO_SYMBOL_NAMES_H

#include <stdbool.h>

char *symbol_name_of_function(const char *symbol);

/* A type's name from DWARF, spelled like the others. NULL gives NULL. */
char *symbol_name_of_type(const char *name);

/* NULL for what the compiler made up. */
char *symbol_name_of_variable(const char *symbol);

/* Whether symbol is name, apart from a version or a suffix that the compiler added. */
bool symbol_name_is(const char *symbol, const char *name);

bool symbol_name_is_in_fortran_module(const char *symbol);

#endif
