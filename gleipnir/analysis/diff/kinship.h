/* How the programs of two runs are related, by their names. */
#ifndef GLEIPNIR_ANALYSIS_DIFF_KINSHIP_H
#define GLEIPNIR_ANALYSIS_DIFF_KINSHIP_H

#include "analysis/owners.h"

/* Whether the two traces share enough names to be of one program. */
bool runs_are_related(const Owners *left, const Owners *right);

/* Whether a global that both touch has another size in each. */
bool runs_resize_globals(const Owners *left, const Owners *right);

#endif
