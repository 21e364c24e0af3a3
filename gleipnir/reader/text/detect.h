/* Tells a text trace's format from its first lines. */
#ifndef GLEIPNIR_READER_TEXT_DETECT_H
#define GLEIPNIR_READER_TEXT_DETECT_H

#include "reader/text/parser.h"

/* What those lines show. */
typedef struct {
    const TextFormat *format;
    Dialect dialect;
    TraceFacts facts;
    uint64_t records;
    uint64_t events;
    uint64_t banner_lines;
    uint64_t bad_lines;
} Sample;

/* Consumes nothing. Fails if the input is no trace. */
bool detect_format(Input *input, Sample *sample, GError **error);

#endif
