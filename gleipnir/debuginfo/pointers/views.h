/* A view says what an address points into. One address can have several, because of casts, base
 * classes and unions; each access picks the one that explains it. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_VIEWS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_VIEWS_H

#include "debuginfo/pointers/layouts.h"

enum {
    VIEW_OF_VARIABLE = 1, /* the name is a variable's own */
    VIEW_OF_OBJECT = 2,   /* the name is the object's, not a pointer's */
    VIEW_IS_GUESS = 4,    /* it is one member of a union */
    VIEW_OF_REFERENCE = 8,
};

/* The address is a pointer to layout, plus offset, plus an unknown multiple of stride.
 * It has no padding, so that it can be compared as bytes. */
typedef struct {
    Layout *layout;
    const char *name; /* may be NULL */
    int64_t offset;
    uint32_t stride;
    uint32_t flags;
} View;

enum {
    MAX_VIEWS = 4
};

typedef struct {
    uint64_t count;
    View rows[MAX_VIEWS];
} Views;

typedef struct {
    unsigned size; /* 0 fits anything */
    bool is_float;
} Touch;

/* Replaces any view of the same type, or else the least useful one if there is no room. */
void views_add(Views *views, View view);

/* The most specific view that explains the access. False if there is none, or they disagree. */
bool views_choose(const View *views, unsigned count, Touch touch, View *chosen);

/* The views of the pointer that is stored at the address. */
Views views_load(const Views *address);

/* The views of a value of this type: one if it is a typed pointer, else none. */
Views views_of_pointer(Layout *type, const char *name, uint32_t flags);

#endif
