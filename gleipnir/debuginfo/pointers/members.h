/* Finds the members that an access through a view may touch. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_MEMBERS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_MEMBERS_H

#include "debuginfo/pointers/views.h"

enum {
    MAX_LEAVES = 6,
    MAX_PATH_FIELDS = 12,
};

/* A scalar, and the way to it. */
typedef struct {
    Layout *layout;
    const char *field; /* the innermost that has a name, or NULL */
    bool is_exact;     /* the access covers it and nothing else */
    bool is_in_union;
    unsigned length;
    const char *path[MAX_PATH_FIELDS]; /* names of members; NULL stands for an index */
} Leaf;

typedef struct {
    View view;       /* with the stride that the layout implies */
    bool is_element; /* of an array of the view's type, and perhaps not the first */
    bool is_exact;
    unsigned count; /* more than one only in a union */
    Leaf leaves[MAX_LEAVES];
} Match;

/* False if the access does not fit the layout. */
bool members_match(const View *view, Touch touch, Match *match);

#endif
