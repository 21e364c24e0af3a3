/* A binary trace without the checksums and compression that stop a fuzzer at the door.
 *
 * A section is SECTION_START, a byte for its type, its fixed fields, and then for each of its
 * frames FRAME_START and the plain content. No size is stored, so bytes may come and go anywhere.
 * Where a file has a section's offset, this has its number, from 1.
 */
#ifndef GLEIPNIR_TESTS_FUZZ_UNWRAPPED_H
#define GLEIPNIR_TESTS_FUZZ_UNWRAPPED_H

#include "trace/binary/format.h"

#define SECTION_START "\n<section>"
#define FRAME_START "\n<frame>"

/* The distance between the file offsets in a section's payload, or 0 if it has none. */
static inline size_t offset_spacing(unsigned type)
{
    return type == SECTION_INDEX ? 16 : type == SECTION_TRAILER ? 8 : 0;
}

#endif
