/* Cuts an input into runs of whole lines, without copying them. */
#ifndef GLEIPNIR_READER_TEXT_LINES_H
#define GLEIPNIR_READER_TEXT_LINES_H

#include "reader/input.h"
#include "reader/text/scan.h"

/* With the newline. */
enum {
    MAX_LINE_BYTES = 1024 * 1024
};

typedef enum {
    LINES_WHOLE,
    LINES_TOO_LONG, /* one such line has been skipped */
    LINES_ENDED,    /* the text is what follows the last newline */
} LinesStatus;

/* The text lasts until the input is next used. */
LinesStatus take_lines(Input *input, Span *text);

#endif
