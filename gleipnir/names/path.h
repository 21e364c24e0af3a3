/* The path from a variable to the element that an access touches, such as `[2].links[0]`.
 *
 * A Path is found once and then fits every offset that differs only in its array indexes.
 */
#ifndef GLEIPNIR_NAMES_PATH_H
#define GLEIPNIR_NAMES_PATH_H

#include "trace/extent.h"
#include "trace/tables.h"

/* A longer path stops at the object that it has reached by then. */
enum {
    MAX_PATH_PARTS = 64
};

typedef struct {
    uint32_t type;   /* the struct, union or array that this part enters */
    uint32_t member; /* 0 for an array */
    /* Arrays only. Offsets count from the start of the previous array's element. */
    Extent offsets; /* those that lead here */
    uint64_t origin;
} PathPart;

typedef struct {
    uint32_t part_count;
    Extent offsets; /* those, within the last array's element, that lead to the same end */
    PathPart parts[MAX_PATH_PARTS];
} Path;

void path_find(Path *path, const Tables *tables, uint32_t type, uint64_t offset, uint32_t size);

/* Appends the path without its indexes, passing each name through `append_name`. Notes where each
 * index goes, from left to right. */
void path_spell(const Path *path, const Tables *tables, bool through_pointer,
                void (*append_name)(GString *, const char *), GString *text,
                size_t gaps[MAX_PATH_PARTS]);

#endif
