/* Packs records into a chunk's exits, tags and residuals. On the way it keeps the process's stacks,
 * for checkpoints, and looks up each static variable that is touched, so that it is in the tables.
 */
#ifndef GLEIPNIR_TRACE_BINARY_PACKER_H
#define GLEIPNIR_TRACE_BINARY_PACKER_H

#include "trace/address_map.h"

typedef struct Packer Packer;

/* Where the next byte of each part goes. */
typedef struct {
    uint8_t *exits;
    uint8_t *tags;
    uint8_t *residuals;
} PackedCursors;

/* Lasts until the process ends, like the recorder that uses it. */
Packer *packer_new(Process *process, VariableFinder finder);

/* Packs the records up to the next event or `end`, or until the process has run `until`
 * instructions. Returns where it stopped. No part grows by more than the input and 8 bytes. */
const uint8_t *packer_add_records(Packer *packer, const uint8_t *at, const uint8_t *end,
                                  uint64_t until, PackedCursors *out);

/* Notes where the event belongs, and applies it to the process. The caller stores the event. */
void packer_add_event(Packer *packer, const Event *event, PackedCursors *out);

/* Appends how often each exit was taken, and forgets all history. */
void packer_end_chunk(Packer *packer, GString *counts);

#endif
