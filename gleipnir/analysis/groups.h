/* Sorts owners into the rows of a table, and names the rows. */
#ifndef GLEIPNIR_ANALYSIS_GROUPS_H
#define GLEIPNIR_ANALYSIS_GROUPS_H

#include "analysis/owners.h"

typedef enum {
    BY_TOTAL,
    BY_VARIABLE,
    BY_FIELD,
    BY_TYPE,
    BY_FUNCTION,
    BY_LINE,
    BY_THREAD,
    BY_PATH,
    TRAIT_COUNT
} Trait;

/* As --by takes them; ends in NULL. */
extern const char *const trait_names[TRAIT_COUNT + 1];

/* What the owners need for it. */
unsigned trait_details(Trait trait);

/* What has no name is grouped under one in brackets, such as "(stack)" or "(code)". */
typedef struct {
    const char *name;
    SourceLine source; /* where a variable is declared or allocated; the line itself */
    uint32_t owner;    /* the first */
} Group;

typedef struct Groups Groups;

Groups *groups_new(const Owners *owners, Trait trait);
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

/* Groups are numbered from 0, as they are first asked for. */
uint32_t groups_of(Groups *groups, uint32_t owner);
uint32_t groups_count(const Groups *groups);

/* The pointer lasts until the next groups_of(), and the name until groups_free(). */
const Group *groups_get(const Groups *groups, uint32_t group);

/* "???" if it is not known. */
const char *function_name(const Tables *tables, uint32_t instruction);

/* Such as "tree.c:9", or NULL. The caller frees it. */
char *spell_source_line(const Tables *tables, SourceLine source);

#endif
