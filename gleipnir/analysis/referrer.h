/* Makes references straight from a binary trace's records, and leaves out the hits that cannot
 * change a first-level cache. */
#ifndef GLEIPNIR_ANALYSIS_REFERRER_H
#define GLEIPNIR_ANALYSIS_REFERRER_H

#include "analysis/attribution.h"
#include "analysis/held_code.h"
#include "analysis/stream.h"

enum {
    REFERENCES_TARGET = 4096, /* at a time; the last block may go past it */
    REFERENCES_CAPACITY = REFERENCES_TARGET + MAX_BLOCK_STEPS * 2 * MAX_HELD_WAYS
};

/* For the next REFERENCES_CAPACITY. */
typedef struct {
    Reference *references;
    uint64_t *offsets; /* NULL unless the options ask for them */
} Room;

typedef struct Referrer Referrer;

/* It borrows the room, which may change between reads. */
Referrer *referrer_new(Attribution *attribution, const StreamOptions *options, const Room *room);
void referrer_free(Referrer *referrer);

Runner *referrer_runner(Referrer *referrer);

/* Before references that are made elsewhere. Stores those that must come first, and returns how
 * many. */
size_t referrer_pause(Referrer *referrer);

/* The same, and from now on it leaves out nothing. */
size_t referrer_keep_all(Referrer *referrer);

#endif
