/* Counts accesses by segment, by kind and by how much is known about them. */
#ifndef GLEIPNIR_CLI_INFO_TALLY_H
#define GLEIPNIR_CLI_INFO_TALLY_H

#include "reader/source.h"

typedef struct {
    uint64_t all;
    uint64_t named;
} NamedCount;

typedef struct {
    uint64_t of_kind[GLEIPNIR_INSTRUCTION];
    uint64_t named;
    uint64_t typed;      /* in a block, with a path */
    NamedCount own;      /* by the program's own code, into its own object */
    NamedCount writable; /* of those, into its .data and .bss */
} SegmentTally;

typedef struct Tally Tally;

Tally *tally_new(Source *source);
void tally_free(Tally *tally);

/* They are the source's current batch. */
void tally_add(Tally *tally, const gleipnir_access *accesses, size_t count);

SegmentTally tally_of_segment(const Tally *tally, char segment);

#endif
