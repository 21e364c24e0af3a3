/* Goes through the chunks of a binary trace, keeping the tables up to date. */
#ifndef GLEIPNIR_READER_CHUNKS_H
#define GLEIPNIR_READER_CHUNKS_H

#include "reader/sections.h"
#include "reader/source.h"

typedef struct {
    uint64_t offset;
    uint32_t number;
    uint64_t first_instruction;
    uint64_t end_instruction;
    Bytes frames[PART_COUNT]; /* last until the next call */
} Chunk;

typedef struct {
    Sections sections;
    Tables *tables;
    TraceFacts *facts;
    GPtrArray *fact_strings; /* the command, NULL, then the id */
    GByteArray *scratch;
    Section held; /* read, but put off by an error */

    uint32_t expected_number;
    bool may_skip;    /* a gap in the numbers is no news */
    bool has_trailer; /* it was the last section read */
    bool has_reported_end;
    bool has_lost_tables;

    bool has_read_index;
    GBytes *index; /* NULL if the trace has none, or cannot seek */
} Chunks;

bool chunks_init(Chunks *chunks, Input *input, Tables *tables, TraceFacts *facts, GError **error);
void chunks_deinit(Chunks *chunks);

/* Only before anything else is read. */
void chunks_read_info(Chunks *chunks);

/* As gleipnir_read(). */
int chunks_next(Chunks *chunks, Chunk *chunk, GError **error);

/* The input can seek. Makes the next chunk the last one that starts before the instruction or, with
 * no index, the first one. */
void chunks_seek(Chunks *chunks, uint64_t instruction);

/* After chunks_seek(): goes back to an earlier chunk. Fails if there is no index. */
bool chunks_go_back(Chunks *chunks, uint32_t number);

/* Reads any chunk of a whole file that can seek. chunks_next() goes on from there. */
bool chunks_read(Chunks *chunks, uint32_t number, Chunk *chunk, GError **error);

#endif
