#include "reader/text/lines.h"

static void skip_line(Input *input)
{
    const uint8_t *bytes;
    const uint8_t *newline = NULL;
    for (size_t count; !newline && (count = input_peek(input, 1, &bytes));) {
        newline = memchr(bytes, '\n', count);
        input_skip(input, newline ? (size_t)(newline + 1 - bytes) : count);
    }
}

LinesStatus take_lines(Input *input, Span *text)
{
    for (size_t searched = 0; searched < MAX_LINE_BYTES;) {
        const uint8_t *bytes;
        size_t count = input_peek(input, searched + 1, &bytes);
        count = MIN(count, MAX_LINE_BYTES);
        const uint8_t *newline = memrchr(bytes + searched, '\n', count - searched);
        if (newline || count == searched) {
            *text = (Span){(const char *)bytes, newline ? (size_t)(newline + 1 - bytes) : count};
            input_skip(input, text->length);
            return newline ? LINES_WHOLE : LINES_ENDED;
        }
        searched = count;
    }
    skip_line(input);
    return LINES_TOO_LONG;
}
