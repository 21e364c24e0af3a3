/* Checks what a file holds against all that the rest of the code takes for granted. */
#ifndef GLEIPNIR_TRACE_BINARY_VALIDATE_H
#define GLEIPNIR_TRACE_BINARY_VALIDATE_H

#include "trace/events.h"
#include "trace/tables.h"

/* Checks the rows from `from` on. */
bool rows_are_valid(const Tables *tables, const TableSizes *from);

/* The event's bytes are all there. One of an unknown kind is valid. */
bool event_is_valid(const Tables *tables, const Event *event);

#endif
