#include "reader/sections.h"

#include <inttypes.h>
#include <zstd.h>

#include "reader/source.h"
#include "trace/binary/encoder.h"

enum {
    SCAN_BYTES = 64 * 1024
};

void set_trace_error(GError **error, const Input *input, uint64_t offset, const char *cause)
{
    g_set_error(error, TRACE_ERROR, 0, "%s: offset %" PRIu64 ": %s", input_name(input), offset,
                cause);
}

static bool starts_with_magic(const uint8_t *bytes, size_t size)
{
    return size >= MAGIC_BYTES && memcmp(bytes, FILE_MAGIC, MAGIC_BYTES) == 0;
}

/* A trace whose first bytes are damaged still shows its sections. */
bool input_is_binary_trace(Input *input)
{
    const uint8_t *bytes;
    size_t size = input_peek(input, SCAN_BYTES, &bytes);
    if (size > 0 && size < MAGIC_BYTES)
        return memcmp(bytes, FILE_MAGIC, size) == 0;
    return size && (starts_with_magic(bytes, size) ||
                    memmem(bytes, MIN(size, SCAN_BYTES), SECTION_MAGIC, MAGIC_BYTES));
}

bool sections_begin(Sections *sections, Input *input, GError **error)
{
    *sections = (Sections){.input = input};
    const uint8_t *bytes;
    size_t size = input_peek(input, FILE_HEADER_BYTES, &bytes);
    Cursor cursor = cursor_at((Bytes){bytes, size}, MAGIC_BYTES);
    uint64_t version = starts_with_magic(bytes, size) ? cursor_unsigned(&cursor, 4) : 0;
    if (version > FORMAT_VERSION) {
        g_set_error(error, TRACE_ERROR, 0,
                    "%s: the trace has format version %" PRIu64 ", but Gleipnir " PACKAGE_VERSION
                    " reads versions up to %d; use a newer Gleipnir",
                    input_name(input), version, FORMAT_VERSION);
        return false;
    }
    sections->version = version;
    /* Otherwise the first read reports these bytes as damage. */
    if (version)
        input_skip(input, FILE_HEADER_BYTES);
    return true;
}

static bool peek_header(const Sections *sections, SectionHeader *header)
{
    const uint8_t *bytes;
    if (input_peek(sections->input, sizeof *header, &bytes) < sizeof *header)
        return false;
    memcpy(header, bytes, sizeof *header);
    return memcmp(header->magic, SECTION_MAGIC, MAGIC_BYTES) == 0 &&
           header->header_crc == section_header_crc(header) && header->size <= MAX_SECTION_BYTES &&
           (!sections->has_tag || header->trace_tag == sections->trace_tag);
}

/* Moves on by at least a byte, to the next sound header or the end. */
static void skip_to_header(const Sections *sections)
{
    SectionHeader header;
    const uint8_t *bytes;
    size_t size;
    do {
        size = MIN(input_peek(sections->input, SCAN_BYTES, &bytes), SCAN_BYTES);
        const uint8_t *magic =
            size ? memmem(bytes + 1, size - 1, SECTION_MAGIC, MAGIC_BYTES) : NULL;
        input_skip(sections->input, magic               ? (size_t)(magic - bytes)
                                    : size < SCAN_BYTES ? size
                                                        : size - MAGIC_BYTES);
    } while (size && !peek_header(sections, &header));
}

int sections_next(Sections *sections, Section *section, GError **error)
{
    Input *input = sections->input;
    const uint8_t *bytes;
    *section = (Section){.offset = input_offset(input)};
    if (!input_peek(input, 1, &bytes))
        return 0;

    SectionHeader header;
    const char *cause = "no section of this trace starts here";
    if (peek_header(sections, &header)) {
        size_t size = sizeof header + header.size;
        bool is_complete = input_peek(input, size, &bytes) >= size;
        if (is_complete &&
            libdeflate_crc32(0, bytes + sizeof header, header.size) == header.payload_crc) {
            *section = (Section){
                header.type, header.flags, section->offset, {bytes + sizeof header, header.size}};
            sections->trace_tag = header.trace_tag;
            sections->has_tag = true;
            input_skip(input, size);
            return 1;
        }
        cause = is_complete ? "the section's checksum is wrong"
                            : "the trace is cut short inside a section";
    }
    skip_to_header(sections);
    g_autofree char *message = g_strdup_printf("%s; skipped %" PRIu64 " bytes", cause,
                                               input_offset(input) - section->offset);
    set_trace_error(error, input, section->offset, message);
    return -1;
}

bool sections_read_at(Sections *sections, uint64_t offset, SectionType type, Section *section)
{
    SectionHeader header;
    if (offset >= input_stored_size(sections->input))
        return false;
    input_seek(sections->input, offset);
    return peek_header(sections, &header) && header.type == type &&
           sections_next(sections, section, NULL) > 0;
}

Bytes take_frame(Cursor *cursor)
{
    return cursor_bytes(cursor, cursor_unsigned(cursor, 4));
}

bool decompress_frame(Bytes frame, GByteArray *out)
{
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    /* The smallest zstd block takes four bytes and gives at most this many. */
    if (size > MAX_PART_BYTES || size / ZSTD_BLOCKSIZE_MAX > frame.size / 4)
        return false;
    g_byte_array_set_size(out, size);
    return ZSTD_decompress(out->data, size, frame.data, frame.size) == size;
}
