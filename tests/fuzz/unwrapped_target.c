/* The input is an unwrapped binary trace, which becomes a sound file around unsound content. */
#include <glib.h>
#include <zstd.h>

#include "target.h"
#include "trace/cursor.h"
#include "unwrapped.h"

/* Takes what comes before the separator, and the separator. Fails the cursor if there is none. */
static Bytes take_until(Cursor *cursor, const char *separator)
{
    Bytes rest = cursor->rest;
    const uint8_t *found =
        rest.size ? memmem(rest.data, rest.size, separator, strlen(separator)) : NULL;
    Bytes taken = cursor_bytes(cursor, found ? (size_t)(found - rest.data) : rest.size);
    cursor_bytes(cursor, strlen(separator));
    return taken;
}

static void append_frame(GByteArray *payload, Bytes content)
{
    size_t capacity = ZSTD_compressBound(content.size);
    g_autofree uint8_t *frame = g_malloc(capacity);
    uint32_t size = ZSTD_compress(frame, capacity, content.data, content.size, ZSTD_minCLevel());
    g_byte_array_append(payload, (const uint8_t *)&size, sizeof size);
    g_byte_array_append(payload, frame, size);
}

/* A number that no section has stays, as a wild offset. */
static void restore_offsets(GByteArray *payload, size_t spacing, const GArray *offsets)
{
    uint64_t number;
    for (size_t at = 0; spacing && at + sizeof number <= payload->len; at += spacing) {
        memcpy(&number, payload->data + at, sizeof number);
        if (number - 1 < offsets->len)
            memcpy(payload->data + at, &g_array_index(offsets, uint64_t, number - 1),
                   sizeof number);
    }
}

static void append_section(GByteArray *file, Bytes unwrapped, const GArray *offsets)
{
    Cursor cursor = {.rest = unwrapped};
    SectionHeader header = {.type = cursor_unsigned(&cursor, 1)};
    g_autoptr(GByteArray) payload = g_byte_array_new();
    Bytes fields = take_until(&cursor, FRAME_START);
    g_byte_array_append(payload, fields.data, fields.size);
    restore_offsets(payload, offset_spacing(header.type), offsets);
    while (!cursor.failed)
        append_frame(payload, take_until(&cursor, FRAME_START));

    memcpy(header.magic, SECTION_MAGIC, MAGIC_BYTES);
    header.size = payload->len;
    header.payload_crc = libdeflate_crc32(0, payload->data, payload->len);
    header.header_crc = section_header_crc(&header);
    g_byte_array_append(file, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(file, payload->data, payload->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_byte_array_append(file, (const uint8_t *)FILE_MAGIC, MAGIC_BYTES);
    g_byte_array_append(file, (const uint8_t *)&(uint32_t){FORMAT_VERSION}, sizeof(uint32_t));
    Cursor cursor = {.rest = {data, size}};
    take_until(&cursor, SECTION_START);
    while (!cursor.failed) {
        uint64_t offset = file->len;
        g_array_append_val(offsets, offset);
        append_section(file, take_until(&cursor, SECTION_START), offsets);
    }
    exercise_reader(file->data, file->len);
    return 0;
}
