/* An owner is the finest thing that counts are kept for: one step of code touching one variable.
 * Every table is a sum over owners. */
#ifndef GLEIPNIR_ANALYSIS_OWNERS_H
#define GLEIPNIR_ANALYSIS_OWNERS_H

#include "analysis/stage.h"
#include "reader/source.h"

/* What else tells owners apart. Each costs time. */
enum {
    DETAIL_FIELD = 1,
    DETAIL_THREAD = 2,
    DETAIL_PATH = 4,
    DETAIL_CODE_LINE = 8, /* a fetch does not run on into the next source line */
};

typedef struct {
    uint32_t step; /* rows of the tables */
    uint32_t variable;
    uint32_t field; /* these three are 0 without their detail */
    uint32_t thread;
    uint32_t path;
    uint8_t kind;
    char segment;
    uint16_t size;
    uint8_t typing;
    uint64_t offset; /* of its first access */
} Owner;

/* The innermost member of a struct that an access lies in, and the way to it. */
typedef struct {
    const char *name;      /* `type.member`; NULL outside any struct */
    const char *type_name; /* the struct, or else the type of the element; NULL if unknown */
    /* Binary traces only. Rows of the tables. */
    uint32_t type;
    uint32_t member;
    uint32_t outer_type; /* the outermost struct on the way, and its member */
    uint32_t outer_member;
} Field;

/* A chain of calls. One that recurs is folded into its first occurrence. */
typedef struct {
    uint32_t caller; /* the chain without its last call */
    uint32_t call;   /* a row of the instructions */
} CallPath;

/* Row 0 of the fields and paths means "none". All of it lasts only while the trace is open. */
struct Owners {
    Source *source;
    const Tables *tables;
    unsigned details;
    const Owner *rows;
    uint64_t *repeats; /* of each: the first-level hits that no stage was given */
    uint32_t count;
    GArray *fields;
    GArray *paths;
};

static inline const Field *owner_field(const Owners *owners, const Owner *owner)
{
    return &g_array_index(owners->fields, Field, owner->field);
}

static inline const Instruction *owner_instruction(const Owners *owners, const Owner *owner)
{
    const Tables *tables = owners->tables;
    return &tables->instructions.rows[tables->steps.rows[owner->step].instruction];
}

#endif
