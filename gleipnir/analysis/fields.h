/* Finds the field that an access lies in, and the other offsets that lie in it too. */
#ifndef GLEIPNIR_ANALYSIS_FIELDS_H
#define GLEIPNIR_ANALYSIS_FIELDS_H

#include "analysis/owners.h"
#include "analysis/stripes.h"

typedef struct Fields Fields;

/* It adds to the rows, which start empty. */
Fields *fields_new(Source *source, GArray *rows);
void fields_free(Fields *fields);

/* The access is in the source's current batch. The stripes are for its step and variable. */
uint32_t fields_find(Fields *fields, const Access *access, Stripes *same);

#endif
