/* What the source of a binary trace offers beyond other sources: its chunks, in any order. */
#ifndef GLEIPNIR_READER_BINARY_SOURCE_H
#define GLEIPNIR_READER_BINARY_SOURCE_H

#include "reader/chunks.h"

bool source_is_binary_file(const Source *source);
Chunks *binary_source_chunks(Source *source);

/* Makes the trace consist of these chunks of a whole file that can seek. Unlike a seek, it replays
 * nothing and allows Source.runner. Older heap blocks have names only `with_heap`, which takes
 * the heap events of the chunks that are passed over. */
bool binary_source_jump(Source *source, uint32_t first_chunk, uint32_t last_chunk, bool with_heap,
                        GError **error);

/* After a jump: reads give 0, with the repeats up to date, from the first batch that ends at or
 * past this instruction until the pause is moved on. */
void binary_source_pause_at(Source *source, uint64_t instructions);

/* The next one of a chunk's events, or NULL if it is malformed. */
const Event *take_stored_event(Cursor *events, const Tables *tables);

#endif
