#include "reader/chunks.h"

#include "trace/binary/table_codec.h"

enum {
    INDEX_ENTRY_BYTES = 16,
    TRAILER_BYTES = sizeof(SectionHeader) + 16
};

static void read_place(JobPlace *place, Cursor *cursor)
{
    uint64_t size = cursor_uleb(cursor);
    uint64_t rank = cursor_uleb(cursor);
    const char *host = cursor_string(cursor);
    const char *job = cursor_string(cursor);
    if (cursor->failed || rank >= size || size > INT32_MAX)
        return;
    *place = (JobPlace){.size = size, .rank = rank};
    g_strlcpy(place->host, host, sizeof place->host);
    g_strlcpy(place->job, job, sizeof place->job);
}

static void read_info(Chunks *chunks, Bytes payload)
{
    if (chunks->facts->id)
        return;
    Cursor cursor = cursor_at(payload, 0);
    const char *id = cursor_string(&cursor);
    cursor_string(&cursor); /* the writer's release */
    chunks->facts->pid = cursor_uleb(&cursor);
    const char *argument;
    for (uint64_t count = cursor_uleb(&cursor); count && (argument = cursor_string(&cursor));
         count--)
        g_ptr_array_add(chunks->fact_strings, g_strdup(argument));
    read_place(&chunks->facts->place, &cursor);
    char *kept_id = g_strdup(id ? id : "");
    g_ptr_array_add(chunks->fact_strings, NULL);
    g_ptr_array_add(chunks->fact_strings, kept_id);
    chunks->facts->id = kept_id;
    chunks->facts->command = (const char *const *)chunks->fact_strings->pdata;
}

bool chunks_init(Chunks *chunks, Input *input, Tables *tables, TraceFacts *facts, GError **error)
{
    *chunks = (Chunks){.tables = tables,
                       .facts = facts,
                       .fact_strings = g_ptr_array_new_with_free_func(g_free),
                       .scratch = g_byte_array_new()};
    bool is_readable = sections_begin(&chunks->sections, input, error);
    facts->version = chunks->sections.version;
    return is_readable;
}

void chunks_read_info(Chunks *chunks)
{
    if (sections_next(&chunks->sections, &chunks->held, NULL) <= 0)
        chunks->held = (Section){0};
    else if (chunks->held.type == SECTION_INFO)
        read_info(chunks, chunks->held.payload);
}

void chunks_deinit(Chunks *chunks)
{
    g_ptr_array_unref(chunks->fact_strings);
    g_byte_array_unref(chunks->scratch);
    g_clear_pointer(&chunks->index, g_bytes_unref);
}

static bool add_tables(Chunks *chunks, Bytes frame)
{
    return decompress_frame(frame, chunks->scratch) &&
           tables_decode(chunks->tables, (Bytes){chunks->scratch->data, chunks->scratch->len});
}

/* Loads what the end of the file offers: the index, the complete tables. Moves the input. */
static void read_index(Chunks *chunks)
{
    if (chunks->has_read_index)
        return;
    chunks->has_read_index = true;
    Sections *sections = &chunks->sections;
    Section section;
    if (sections_read_at(sections, FILE_HEADER_BYTES, SECTION_INFO, &section))
        read_info(chunks, section.payload);
    if (!sections_read_at(sections, input_stored_size(sections->input) - TRAILER_BYTES,
                          SECTION_TRAILER, &section))
        return;
    Cursor cursor = cursor_at(section.payload, 0);
    uint64_t index_offset = cursor_unsigned(&cursor, 8);
    if (!sections_read_at(sections, cursor_unsigned(&cursor, 8), SECTION_TABLES, &section))
        return;
    cursor = cursor_at(section.payload, 0);
    if (add_tables(chunks, take_frame(&cursor)) &&
        sections_read_at(sections, index_offset, SECTION_INDEX, &section))
        chunks->index = g_bytes_new(section.payload.data, section.payload.size);
}

static Bytes index_bytes(const Chunks *chunks)
{
    if (!chunks->index)
        return (Bytes){0};
    return (Bytes){g_bytes_get_data(chunks->index, NULL), g_bytes_get_size(chunks->index)};
}

void chunks_seek(Chunks *chunks, uint64_t instruction)
{
    read_index(chunks);
    chunks->held = (Section){0};
    uint64_t offset = FILE_HEADER_BYTES;
    chunks->expected_number = 0;
    Cursor cursor = cursor_at(index_bytes(chunks), 0);
    for (uint32_t number = 0; cursor.rest.size >= INDEX_ENTRY_BYTES; number++) {
        uint64_t candidate = cursor_unsigned(&cursor, 8);
        if (cursor_unsigned(&cursor, 8) >= instruction)
            break;
        offset = candidate;
        chunks->expected_number = number;
    }
    input_seek(chunks->sections.input, MIN(offset, input_stored_size(chunks->sections.input)));
    chunks->may_skip = chunks->has_trailer = chunks->has_reported_end = chunks->has_lost_tables =
        false;
}

bool chunks_go_back(Chunks *chunks, uint32_t number)
{
    Cursor cursor = cursor_at(index_bytes(chunks), (uint64_t)number * INDEX_ENTRY_BYTES);
    uint64_t offset = cursor_unsigned(&cursor, 8);
    if (cursor.failed || offset >= input_offset(chunks->sections.input))
        return false;
    chunks->expected_number = number;
    input_seek(chunks->sections.input, offset);
    return true;
}

static bool parse_chunk(const Section *section, Chunk *chunk)
{
    Cursor cursor = cursor_at(section->payload, 0);
    chunk->offset = section->offset;
    chunk->number = cursor_unsigned(&cursor, 4);
    chunk->first_instruction = cursor_unsigned(&cursor, 8);
    chunk->end_instruction = cursor_unsigned(&cursor, 8);
    for (Part part = 0; part < PART_COUNT; part++)
        chunk->frames[part] = take_frame(&cursor);
    return !cursor.failed;
}

/* Returns 1 if the chunk can be read, 0 if it is to be passed over in silence, or -1. */
static int take_chunk(Chunks *chunks, const Section *section, Chunk *chunk, GError **error)
{
    Input *input = chunks->sections.input;
    if (!parse_chunk(section, chunk) || chunk->number < chunks->expected_number) {
        set_trace_error(error, input, section->offset, "the chunk is malformed or repeated");
        return -1;
    }
    if (chunk->number > chunks->expected_number && !chunks->may_skip) {
        chunks->held = *section;
        set_trace_error(error, input, section->offset, "chunks are missing before this one");
        return -1;
    }
    if (add_tables(chunks, chunk->frames[PART_TABLES])) {
        chunks->expected_number = chunk->number + 1;
        chunks->may_skip = false;
        return 1;
    }
    if (input_can_seek(input) && !chunks->has_read_index) {
        read_index(chunks);
        input_seek(input, section->offset);
        return 0;
    }
    if (chunks->has_lost_tables)
        return 0;
    chunks->has_lost_tables = true;
    set_trace_error(error, input, section->offset,
                    input_can_seek(input)
                        ? "the tables that chunks from here on need are lost"
                        : "the tables that chunks from here on need are lost; an "
                          "uncompressed file, unlike a stream, gives access to their copy");
    return -1;
}

static int reach_end(Chunks *chunks, GError **error)
{
    Input *input = chunks->sections.input;
    const char *failure = input_failure(input);
    if (chunks->has_reported_end || (!failure && (chunks->has_trailer || chunks->may_skip)))
        return 0;
    chunks->has_reported_end = true;
    set_trace_error(error, input, input_offset(input),
                    failure ? failure : "the trace is cut short here");
    return -1;
}

/* As take_chunk(). */
static int take_section(Chunks *chunks, const Section *section, Chunk *chunk, GError **error)
{
    chunks->has_trailer = section->type == SECTION_TRAILER;
    if (section->type == SECTION_CHUNK)
        return take_chunk(chunks, section, chunk, error);
    if (section->type == SECTION_INFO)
        read_info(chunks, section->payload);
    if (section->type <= SECTION_TRAILER || section->flags & SECTION_OPTIONAL)
        return 0;
    g_autofree char *cause =
        g_strdup_printf("section type %u is unknown; use a newer Gleipnir", section->type);
    set_trace_error(error, chunks->sections.input, section->offset, cause);
    return -1;
}

int chunks_next(Chunks *chunks, Chunk *chunk, GError **error)
{
    int outcome = 0;
    while (outcome == 0) {
        Section section = chunks->held;
        chunks->held = (Section){0};
        outcome = section.type ? 1 : sections_next(&chunks->sections, &section, error);
        if (outcome == 0)
            return reach_end(chunks, error);
        if (outcome > 0)
            outcome = take_section(chunks, &section, chunk, error);
    }
    chunks->may_skip |= outcome < 0;
    return outcome;
}

bool chunks_read(Chunks *chunks, uint32_t number, Chunk *chunk, GError **error)
{
    read_index(chunks);
    Cursor cursor = cursor_at(index_bytes(chunks), (uint64_t)number * INDEX_ENTRY_BYTES);
    uint64_t offset = cursor_unsigned(&cursor, 8);
    Section section;
    if (!sections_read_at(&chunks->sections, offset, SECTION_CHUNK, &section) ||
        !parse_chunk(&section, chunk) || chunk->number != number) {
        set_trace_error(error, chunks->sections.input, offset, "the index leads to no sound chunk");
        return false;
    }
    chunks->expected_number = number + 1;
    return true;
}
