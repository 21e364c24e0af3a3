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
    bool is_dynamic; /* even if the bound was lost */
} DynamicLength;

/* All zeros unless the variable is an array whose slowest dimension is dynamic. */
DynamicLength types_dynamic_length(Reader *reader, const Die *variable);

/* The row of a type; 0 as for a variable. */
uint32_t types_read(Reader *reader, DieRef type);

/* A typedef or a qualifier. */
bool types_is_transparent(const Die *die);

/* Looks through those, and stand-ins for type units. Sets the last typedef's name. */
Die types_open_underlying(Reader *reader, DieRef type, const char **alias);

/* False if the offset is computed at run time, as a virtual base's is. */
bool types_member_offset(const Die *die, uint64_t *offset);

/* The number of elements in all dimensions; 0 if it is not a constant. */
uint64_t types_array_length(Reader *reader, const Die *array);

static inline uint64_t types_size(const Reader *reader, uint32_t type)
{
    return reader->tables->types.rows[type].size;
}

#endif
