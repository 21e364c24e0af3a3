/* Counts accesses by segment, by kind and by whether they have a name. */
#ifndef GLEIPNIR_CLI_TALLY_H
#define GLEIPNIR_CLI_TALLY_H

#include "gleipnir_reader.h"

typedef struct {
    uint64_t of_kind[GLEIPNIR_INSTRUCTION];
    uint64_t named;
} SegmentTally;

typedef struct Tally Tally;

Tally *tally_new(void);
void tally_free(Tally *tally);

void tally_add(Tally *tally, const gleipnir_access *accesses, size_t count);

SegmentTally tally_of_segment(const Tally *tally, char segment);

#endif
