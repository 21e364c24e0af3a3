/* Appends the numbers that a Cursor reads back. */
#ifndef GLEIPNIR_TRACE_BINARY_ENCODER_H
#define GLEIPNIR_TRACE_BINARY_ENCODER_H

#include <glib.h>

#include "trace/cursor.h"

#define TRACE_ERROR g_quark_from_static_string("gleipnir-trace")

/* Small magnitudes of either sign become small numbers. */
static inline uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ (uint64_t)((int64_t)difference >> 63);
}

static inline uint64_t unzigzag(uint64_t code)
{
    return code >> 1 ^ -(code & 1);
}

static inline void append_uleb(GString *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(bytes, (char)(value | 0x80));
    g_string_append_c(bytes, (char)value);
}

/* Little-endian; size is 1 to 8. */
static inline void append_unsigned(GString *bytes, uint64_t value, unsigned size)
{
    g_string_append_len(bytes, (const char *)&value, size);
}

static inline void append_string(GString *bytes, const char *text)
{
    g_string_append_len(bytes, text, (gssize)strlen(text) + 1);
}

#endif
