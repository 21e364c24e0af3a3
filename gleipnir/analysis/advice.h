/* A change to the program that should save misses. docs/advice.md says how each kind is found. */
#ifndef GLEIPNIR_ANALYSIS_ADVICE_H
#define GLEIPNIR_ANALYSIS_ADVICE_H

#include <glib.h>

#include "cache/config.h"

/* It owns its texts, which may hold any bytes. */
typedef struct {
    const char *kind; /* reorder, split, soa, pad, realign, separate or loop */
    char *subject;    /* the type or the variables */
    char *title;      /* what to do, in a sentence */
    char *file;       /* where to do it; NULL if that is not known */
    uint32_t line;
    char *evidence;
    char *code;    /* the new declaration, in lines; may be NULL */
    char *what_if; /* the same change, for `sim --what-if` */

    /* The misses of each cache, as they were and as predicted. TLBs are left at 0. */
    uint64_t before[MAX_CACHES];
    uint64_t after[MAX_CACHES];
    double saved_share;      /* of the estimated time that the program waits for memory */
    unsigned alternative_to; /* the place, from 1, of earlier advice that it would replace; or 0 */
} Advice;

void advice_free(Advice *advice);

#endif
