/* Finds the checksummed sections of a binary trace, stepping over damage. */
#ifndef GLEIPNIR_READER_SECTIONS_H
#define GLEIPNIR_READER_SECTIONS_H

#include "reader/input.h"
#include "trace/binary/format.h"
#include "trace/cursor.h"

typedef struct {
    Input *input;
    uint32_t trace_tag;
    uint32_t version; /* 0 if the header is damaged */
    bool has_tag;
} Sections;

typedef struct {
    uint32_t type;
    uint32_t flags;
    uint64_t offset;
    Bytes payload; /* lasts until the input is next used */
} Section;

/* Moves past the file's header. Fails only if its version is newer than ours. */
bool sections_begin(Sections *sections, Input *input, GError **error);

/* Returns 1, or 0 at the end of the input, or -1 for bytes that it had to skip. */
int sections_next(Sections *sections, Section *section, GError **error);

/* The same for the section of that type at that offset; moves the input. */
bool sections_read_at(Sections *sections, uint64_t offset, SectionType type, Section *section);

/* Takes one of the zstd frames that chunks and tables hold. */
Bytes take_frame(Cursor *cursor);

/* Replaces `out`. Fails if the frame is malformed or too large. */
bool decompress_frame(Bytes frame, GByteArray *out);

void set_trace_error(GError **error, const Input *input, uint64_t offset, const char *cause);

#endif
