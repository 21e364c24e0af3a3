/* A bounds-checked reader of little-endian bytes. A read past the end gives zero and marks the
 * cursor as failed, so callers check once per record. */
#ifndef GLEIPNIR_TRACE_CURSOR_H
#define GLEIPNIR_TRACE_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    uint64_t size;
} Bytes;

typedef struct {
    Bytes rest;
    bool failed;
} Cursor;

static inline Bytes cursor_bytes(Cursor *cursor, uint64_t size)
{
    if (size > cursor->rest.size || !cursor->rest.data) {
        *cursor = (Cursor){.failed = true};
        return (Bytes){0};
    }
    Bytes taken = {cursor->rest.data, size};
    cursor->rest.data += size;
    cursor->rest.size -= size;
    return taken;
}

static inline Cursor cursor_at(Bytes bytes, uint64_t offset)
{
    Cursor cursor = {.rest = bytes};
    cursor_bytes(&cursor, offset);
    return cursor;
}

/* Empty unless all of it lies within bytes. */
static inline Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size)
{
    Cursor cursor = cursor_at(bytes, offset);
    return cursor_bytes(&cursor, size);
}

/* size is 1 to 8. */
static inline uint64_t cursor_unsigned(Cursor *cursor, unsigned size)
{
    uint64_t value = 0;
    Bytes bytes = cursor_bytes(cursor, size);
    if (bytes.data)
        memcpy(&value, bytes.data, size);
    return value;
}

static inline int64_t cursor_signed(Cursor *cursor, unsigned size)
{
    unsigned unused = 64 - 8 * size;
    return (int64_t)(cursor_unsigned(cursor, size) << unused) >> unused;
}

static inline uint64_t cursor_leb(Cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = cursor_unsigned(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (is_signed && (byte & 0x40) && shift + 7 < 64)
            value |= UINT64_MAX << (shift + 7);
        return value;
    }
    *cursor = (Cursor){.failed = true};
    return 0;
}

static inline uint64_t cursor_uleb(Cursor *cursor)
{
    return cursor_leb(cursor, false);
}

static inline int64_t cursor_sleb(Cursor *cursor)
{
    return (int64_t)cursor_leb(cursor, true);
}

/* NULL if it is not terminated. */
static inline const char *cursor_string(Cursor *cursor)
{
    const char *text = (const char *)cursor->rest.data;
    return (const char *)cursor_bytes(cursor, text ? strnlen(text, cursor->rest.size) + 1 : 1).data;
}

/* Takes a record that starts with DWARF's initial length, and gives a cursor over the rest of it.
 */
static inline Cursor cursor_record(Cursor *cursor, unsigned *offset_size)
{
    uint64_t length = cursor_unsigned(cursor, 4);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_unsigned(cursor, 8);
    return cursor_at(cursor_bytes(cursor, length), 0);
}

#endif
