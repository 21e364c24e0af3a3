/* The layout of a binary trace. docs/binary-format.md specifies it. */
#ifndef GLEIPNIR_TRACE_BINARY_FORMAT_H
#define GLEIPNIR_TRACE_BINARY_FORMAT_H

#include <libdeflate.h>
#include <stddef.h>
#include <stdint.h>

#include "trace/code.h"

#define FILE_MAGIC "\x89GLEIP\r\n"
#define SECTION_MAGIC "\xf7GLsect\x1a"

enum {
    FORMAT_VERSION = 2,
    MAGIC_BYTES = 8,
    FILE_HEADER_BYTES = MAGIC_BYTES + 4,
    CHUNK_INSTRUCTIONS = 1 << 24,
    /* Limits that a reader enforces. */
    MAX_SECTION_BYTES = 1 << 30,
    MAX_PART_BYTES = 1 << 30,
    MAX_WINDOW_LOG = 22,
};

typedef enum {
    SECTION_INFO = 1,
    SECTION_CHUNK,
    SECTION_TABLES,
    SECTION_INDEX,
    SECTION_TRAILER,
} SectionType;

enum {
    SECTION_OPTIONAL = 1
};

typedef struct {
    char magic[MAGIC_BYTES];
    uint32_t type;
    uint32_t flags;
    uint32_t trace_tag; /* the same in every section of one trace */
    uint32_t size;
    uint32_t payload_crc;
    uint32_t header_crc;
} SectionHeader;

static inline uint32_t section_header_crc(const SectionHeader *header)
{
    return libdeflate_crc32(0, header, offsetof(SectionHeader, header_crc));
}

/* A chunk's parts, each a zstd frame, in the order they are stored. */
typedef enum {
    PART_TABLES,
    PART_CHECKPOINT,
    PART_COUNTS,
    PART_EVENTS,
    PART_HEAP_STATE,
    PART_HEAP,
    PART_EXITS,
    PART_TAGS,
    PART_RESIDUALS,
    PART_COUNT,
} Part;

/* One byte for each record or event, in PART_EXITS. */
enum {
    EXIT_CODE_BIAS = 126,  /* below EXIT_CODE_BLOCK: the expected exit + code - bias */
    EXIT_CODE_BLOCK = 253, /* the next event of PART_HEAP */
    EXIT_CODE_EVENT = 254,
    EXIT_CODE_FAR =
        255, /* four bytes of PART_RESIDUALS hold the exit, which is expected next time */
};

/* One byte for each word, in PART_TAGS: 0 if it moved as far as last time, or else
 * 1 + (base * LENGTH_CLASSES + length class) * 16 + the low four bits of its zigzagged distance
 * from the base. The other bits are in PART_RESIDUALS. */
enum {
    BASE_OWN_LAST,
    BASE_PREVIOUS_WORD,
    BASE_WORD_BEFORE,
    LENGTH_CLASSES = 5
};

/* Pointer chasing makes jumps that recur. A word that needs residual bytes is noted, as a distance
 * from the previous word, in a table of links; TAG_LINK says that the table has it. Each word of a
 * block runs up a debt when the table fails it, and past the limit leaves the table alone. */
enum {
    TAG_LINK = 241,
    LINK_BITS = 18,
    LINK_DEBT_LIMIT = 1024,
    LINK_REPAYMENT = 2
};

static inline size_t link_index(uint64_t previous_word, ExitId exit, size_t word)
{
    return (previous_word + ((uint64_t)exit << 40) + ((uint64_t)word << 36)) * HASH_MULTIPLIER >>
           (64 - LINK_BITS);
}

static inline unsigned residual_bytes(unsigned length_class)
{
    return length_class == LENGTH_CLASSES - 1 ? 8 : length_class;
}

#endif
