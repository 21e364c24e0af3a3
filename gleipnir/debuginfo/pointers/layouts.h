/* Types as the analysis of pointers needs them. Unlike a row of the type table, a layout knows
 * what a pointer points to, and reads its parts only on request. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_LAYOUTS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_LAYOUTS_H

#include "debuginfo/reader.h"

typedef enum {
    LAYOUT_OPAQUE, /* void, a function */
    LAYOUT_DECLARED,
    LAYOUT_INTEGER,
    LAYOUT_FLOAT,
    LAYOUT_POINTER,
    LAYOUT_STRUCT,
    LAYOUT_UNION,
    LAYOUT_ARRAY,
    LAYOUT_ELEMENTS, /* a Fortran descriptor is taken for a pointer to this, which fits no access */
} LayoutKind;

typedef struct Layout Layout;

typedef struct {
    const char *name; /* NULL for a base class or an anonymous member */
    int64_t offset;
    bool is_bit_field;
    DieRef type;
    Layout *layout; /* see field_layout() */
} Field;

struct Layout {
    Reader *reader;
    LayoutKind kind;
    DieRef type; /* as first referred to: a typedef may be its only name */
    DieRef definition;
    const char *name;
    int64_t size; /* 0 if unknown; an array's length may be */
    bool is_reference;
    bool is_indexed; /* code was seen to step from one such object to another */
    DieRef target_type;
    Layout *target; /* see layout_target() */
    GArray *fields; /* see layout_fields() */
};

/* Never NULL; lasts as long as the reader. */
Layout *layout_of(Reader *reader, DieRef type);
void pointee_layout_free(Layout *layout);

/* The type of a variable, or the result of a function. */
Layout *layout_of_entry(Reader *reader, const Die *die);

/* Looks for the definition of a class that is only declared. */
Layout *layout_complete(Layout *layout);

/* What a pointer points to, or the innermost element of an array. */
Layout *layout_target(Layout *layout);

GArray *layout_fields(Layout *layout);
Layout *field_layout(const Layout *owner, Field *field);

/* Each unit describes a type anew. */
bool layout_equals(const Layout *a, const Layout *b);

/* Its row in the type table, which is added if need be; 0 if it has no size. */
uint32_t layout_row(const Layout *layout);

static inline bool layout_is_scalar(const Layout *layout)
{
    return layout->kind >= LAYOUT_INTEGER && layout->kind <= LAYOUT_POINTER;
}

static inline bool layout_is_byte(const Layout *layout)
{
    return layout->kind == LAYOUT_INTEGER && layout->size == 1;
}

static inline bool layout_is_void_pointer(Layout *layout)
{
    return layout->kind == LAYOUT_POINTER && !layout_target(layout)->definition.unit;
}

#endif
