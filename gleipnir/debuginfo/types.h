/* Turns DWARF types into rows of the type table. */
#ifndef GLEIPNIR_DEBUGINFO_TYPES_H
#define GLEIPNIR_DEBUGINFO_TYPES_H

#include "debuginfo/reader.h"

/* The type of a variable; 0 if its layout is unknown or known only at run time. */
uint32_t types_of_variable(Reader *reader, const Die *variable);

/* The attribute that gives an array's length at run time: the length is its value plus bias. */
typedef struct {
    Value bound;
    int64_t bias;
} DynamicLength;

/* bound.kind is VALUE_NONE unless the variable is an array whose slowest dimension is dynamic. */
DynamicLength types_dynamic_length(Reader *reader, const Die *variable);

static inline uint64_t types_size(const Reader *reader, uint32_t type)
{
    return reader->tables->types.rows[type].size;
}

#endif
