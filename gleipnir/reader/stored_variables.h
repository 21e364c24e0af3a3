/* Finds static and thread-local variables among the rows that a trace brought with it. */
#ifndef GLEIPNIR_READER_STORED_VARIABLES_H
#define GLEIPNIR_READER_STORED_VARIABLES_H

#include "trace/address_map.h"

typedef struct {
    const Tables *tables;
    uint32_t indexed;     /* rows */
    GPtrArray *by_object; /* two Regions for each: static, then thread-local */
} StoredVariables;

void stored_variables_init(StoredVariables *stored, const Tables *tables);
void stored_variables_deinit(StoredVariables *stored);

/* Takes in the rows that the tables have gained. Returns whether any of them matters. */
bool stored_variables_update(StoredVariables *stored);

VariableFinder stored_variables_finder(StoredVariables *stored);

#endif
