/* A change to where data lies, written as `verb:subject=argument,...`. See docs/advice.md. */
#ifndef GLEIPNIR_ANALYSIS_WHAT_IF_CHANGE_H
#define GLEIPNIR_ANALYSIS_WHAT_IF_CHANGE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CHANGE_REORDER,
    CHANGE_SPLIT,
    CHANGE_SOA,
    CHANGE_SEPARATE,
    CHANGE_PAD,
    CHANGE_ALIGN,
    /* Those above are to a struct, and those below to a variable. */
    CHANGE_MOVE,
    CHANGE_REALIGN,
    CHANGE_STAGGER,
    CHANGE_PAD_ROWS,
    CHANGE_TRANSPOSE,
    CHANGE_COUNT
} Verb;

enum {
    MAX_CHANGE_NUMBERS = 3
};

typedef struct {
    Verb verb;
    char *text;
    char *subject;
    uint32_t declared_at; /* the line after an @, which tells variables of one name apart; or 0 */
    char **members;
    uint64_t numbers[MAX_CHANGE_NUMBERS]; /* 0 where none was given */
} Change;

static inline bool change_is_to_struct(const Change *change)
{
    return change->verb < CHANGE_MOVE;
}

/* Of Change, from a text with semicolons between them. NULL on failure. */
GPtrArray *changes_parse(const char *text, GError **error);

#endif
