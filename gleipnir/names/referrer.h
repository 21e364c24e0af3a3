/* The replay that makes references, and leaves out the repeats among them. */
#ifndef GLEIPNIR_NAMES_REFERRER_H
#define GLEIPNIR_NAMES_REFERRER_H

#include "names/namer.h"

typedef struct Referrer Referrer;

Referrer *referrer_new(Namer *namer, const Referring *referring, bool with_fetches);
void referrer_free(Referrer *referrer);

/* As replay_references() and replay_settle(). */
const uint8_t *referrer_run(Referrer *referrer, const uint8_t *at, const uint8_t *end,
                            size_t *count);
void referrer_settle(Referrer *referrer);

/* After references that were made elsewhere. */
void referrer_forget_lines(Referrer *referrer);

#endif
