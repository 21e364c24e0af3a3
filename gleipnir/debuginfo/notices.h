/* Tells the user about each kind of trouble once per loaded file. */
#ifndef GLEIPNIR_DEBUGINFO_NOTICES_H
#define GLEIPNIR_DEBUGINFO_NOTICES_H

#include "debuginfo/debuginfo.h"

typedef enum {
    TROUBLE_DAMAGE,
    TROUBLE_DEBUG_FILE,
    TROUBLE_LIMIT,
} Trouble;

typedef struct {
    const DebugOptions *options;
    const char *path;
    unsigned given; /* a bit for each Trouble */
} Notices;

void notices_give(Notices *notices, Trouble trouble, const char *format, ...) G_GNUC_PRINTF(3, 4);
void notices_damage(Notices *notices, const char *cause);

/* Types and scopes may nest this deep, which also ends cycles. */
enum {
    MAX_NESTING = 256
};

/* Gives a notice if depth is beyond the limit. */
bool notices_too_deep(Notices *notices, unsigned depth);

#endif
