/* Packs references into two or three bytes each, for as long as they wait in this process. */
#ifndef GLEIPNIR_ANALYSIS_PACKING_H
#define GLEIPNIR_ANALYSIS_PACKING_H

#include "analysis/stage.h"

enum {
    MAX_PACKED_REFERENCES = 2048,
    MAX_PACKED_BYTES = 26 * MAX_PACKED_REFERENCES + 8
};

/* Returns the size. `offsets` is NULL in both of these or in neither. */
size_t pack_references(uint8_t packed[MAX_PACKED_BYTES], const Reference *references,
                       const uint64_t *offsets, size_t count);
void unpack_references(const uint8_t *packed, Reference *references, uint64_t *offsets,
                       size_t count);

#endif
