/* Source files and lines. */
#ifndef GLEIPNIR_DEBUGINFO_LINES_H
#define GLEIPNIR_DEBUGINFO_LINES_H

#include "debuginfo/reader.h"

typedef struct LineTable LineTable;

void line_table_free(LineTable *table);

SourceLine lines_find(Reader *reader, uint64_t pc);

/* Reads only the list of files, not the line table that follows it. */
SourceLine lines_of_declaration(Reader *reader, const Die *die);

/* Where an inlined function was called. */
SourceLine lines_of_call(Reader *reader, const Die *die);

#endif
