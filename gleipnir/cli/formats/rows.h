/* A row for each access, with named columns. CSV and JSON Lines differ only in their style. */
#ifndef GLEIPNIR_CLI_FORMATS_ROWS_H
#define GLEIPNIR_CLI_FORMATS_ROWS_H

#include "cli/formats/format.h"

#define FOR_EACH_COLUMN(FIRST, LATER)                                                              \
    FIRST(op)                                                                                      \
    LATER(address)                                                                                 \
    LATER(size)                                                                                    \
    LATER(thread)                                                                                  \
    LATER(segment)                                                                                 \
    LATER(function)                                                                                \
    LATER(file)                                                                                    \
    LATER(line)                                                                                    \
    LATER(variable)                                                                                \
    LATER(name)

typedef struct {
#define X(column) const char *before_##column;
    FOR_EACH_COLUMN(X, X)
#undef X
    const char *end;
    /* It must turn a plain path such as a[1].b into just that, in double quotes. */
    void (*append_text)(GString *line, const char *text);
} RowStyle;

/* The functions of a Format. */
void *rows_start(gleipnir_reader *reader, const RowStyle *style);
void rows_write(void *state, Output *output, const gleipnir_batch *batch);
void rows_finish(void *state);

#endif
