/* Where a unit's functions, static variables and classes are. An outline begins with what lies
 * outside functions and classes, and looks inside those only on request. */
#ifndef GLEIPNIR_DEBUGINFO_OUTLINE_H
#define GLEIPNIR_DEBUGINFO_OUTLINE_H

#include "debuginfo/reader.h"

typedef struct Outline Outline;

typedef struct {
    Extent extent; /* one byte, since the size is in its type */
    DieRef die;
    bool is_in_function;
    bool is_in_common_block;
} Definition;

/* Lasts as long as the reader. */
Outline *outline_of(Reader *reader, Unit *unit);
void outline_free(Outline *outline);

/* Looks inside the function or class that holds this byte of the unit, or all of them for 0. */
void outline_expand(Outline *outline, uint64_t offset);

/* The function that has code at pc, and that range of its code. */
DieRef outline_find_function(Outline *outline, uint64_t pc, Extent *range);

/* The Definition rows found so far, sorted. They last until the outline is expanded. */
GArray *outline_definitions(const Outline *outline, Storage storage);

/* The declaration of the variable that has this symbol. */
DieRef outline_find_declaration(Outline *outline, const char *symbol);

/* For a class outside all functions and classes, ns::name, to be freed; else NULL. */
char *outline_class_name(const Outline *outline, const Die *die);
DieRef outline_find_class(const Outline *outline, const char *qualified_name);

#endif
