/* Packs the references of one thread, for as long as they wait in this process. Only what differs
 * from a prediction takes room. */
#ifndef GLEIPNIR_ANALYSIS_PACKING_H
#define GLEIPNIR_ANALYSIS_PACKING_H

#include "analysis/stage.h"

enum {
    MAX_PACKED_REFERENCES = 2048,
    MAX_PACKED_BYTES = 29 * MAX_PACKED_REFERENCES + 16
};

/* Both learn as they go, so an unpacker must get all that one packer made, in order. g_free() frees
 * them. */
typedef struct RunPacker RunPacker;
typedef struct RunUnpacker RunUnpacker;

RunPacker *run_packer_new(void);
RunUnpacker *run_unpacker_new(void);

/* Returns the size. `offsets` is NULL in all calls of both or in none. */
size_t pack_references(RunPacker *packer, uint8_t packed[MAX_PACKED_BYTES],
                       const Reference *references, const uint64_t *offsets, size_t count);
void unpack_references(RunUnpacker *unpacker, const uint8_t *packed, Reference *references,
                       uint64_t *offsets, size_t count);

#endif
