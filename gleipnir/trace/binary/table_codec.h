/* Stores the rows that the tables have gained, column by column. */
#ifndef GLEIPNIR_TRACE_BINARY_TABLE_CODEC_H
#define GLEIPNIR_TRACE_BINARY_TABLE_CODEC_H

#include "trace/cursor.h"
#include "trace/tables.h"

/* Appends the rows from `from` on. */
void tables_encode(const Tables *tables, const TableSizes *from, GString *bytes);

/* Adds the rows that the tables lack. Fails, adding nothing, if the bytes are malformed or start
 * past the tables' end. */
bool tables_decode(Tables *tables, Bytes bytes);

#endif
