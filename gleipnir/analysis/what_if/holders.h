/* The structs and arrays that an owner's accesses lie in. */
#ifndef GLEIPNIR_ANALYSIS_WHAT_IF_HOLDERS_H
#define GLEIPNIR_ANALYSIS_WHAT_IF_HOLDERS_H

#include "analysis/owners.h"
#include "names/path.h"

typedef enum {
    HELD_IN_ARRAY, /* an element of an array that starts at a known offset of the variable */
    HELD_ALONE,    /* the whole variable */
    HELD_AS_BLOCK, /* a whole heap block */
    HELD_IN_POOL,  /* somewhere in a block that has no type of its own */
    HELD_INSIDE,   /* within something that keeps its size */
} Setting;

typedef struct {
    uint32_t type;
    Setting setting;
    uint64_t inner; /* where in the struct the owner's first access lies */
    uint64_t start; /* HELD_IN_ARRAY only */
} Holder;

/* The structs, outermost first. Returns their number. */
unsigned holders_of(const Owners *owners, const Owner *owner, Holder holders[MAX_PATH_PARTS]);

enum {
    MAX_DIMENSIONS = 8
};

/* The array that a variable is, slowest dimension first. A length that is not known is 0. */
typedef struct {
    unsigned count;
    uint64_t lengths[MAX_DIMENSIONS];
    uint64_t strides[MAX_DIMENSIONS];
    uint32_t element;
} Dimensions;

Dimensions dimensions_of(const Tables *tables, uint32_t variable);
Dimensions dimensions_of_type(const Tables *tables, uint32_t id);

#endif
