/* `unwrap TRACE` writes a whole binary trace to standard output in the form of unwrapped.h. */
#include <stdio.h>

#include "reader/sections.h"
#include "unwrapped.h"

enum {
    CHUNK_FIELD_BYTES = 20,
    /* Only an idle loop gives a run this long. Shortening it keeps a seed of several chunks small.
     */
    IDLE_RUN = 16384
};

static void put_content(const GByteArray *content)
{
    for (size_t start = 0, end = 0; start < content->len; start = end) {
        while (end < content->len && content->data[end] == content->data[start])
            end++;
        fwrite(content->data + start, 1, end - start < IDLE_RUN ? end - start : 4, stdout);
    }
}

static bool put_section(const Section *section, GHashTable *numbers)
{
    Cursor cursor = {.rest = section->payload};
    printf(SECTION_START "%c", section->type);
    size_t spacing = offset_spacing(section->type);
    while (spacing && cursor.rest.size) {
        void *offset = GSIZE_TO_POINTER(cursor_unsigned(&cursor, sizeof(uint64_t)));
        uint64_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, offset));
        fwrite(&number, sizeof number, 1, stdout);
        Bytes rest = cursor_bytes(&cursor, spacing - sizeof number);
        fwrite(rest.data, 1, rest.size, stdout);
    }
    Bytes fields = cursor_bytes(&cursor, section->type == SECTION_CHUNK    ? CHUNK_FIELD_BYTES
                                         : section->type == SECTION_TABLES ? 0
                                                                           : cursor.rest.size);
    fwrite(fields.data, 1, fields.size, stdout);
    g_autoptr(GByteArray) content = g_byte_array_new();
    while (cursor.rest.size) {
        if (!decompress_frame(take_frame(&cursor), content))
            return false;
        fputs(FRAME_START, stdout);
        put_content(content);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    Input *input = input_open(argv[1], &error);
    Sections sections;
    Section section;
    bool is_sound = input && sections_begin(&sections, input, &error);
    while (is_sound && sections_next(&sections, &section, &error) > 0) {
        g_hash_table_insert(numbers, GSIZE_TO_POINTER(section.offset),
                            GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
        is_sound = put_section(&section, numbers);
    }
    g_clear_pointer(&input, input_close);
    if (is_sound && !error)
        return 0;
    fprintf(stderr, "unwrap: %s\n", error ? error->message : "a frame is malformed");
    return 1;
}
