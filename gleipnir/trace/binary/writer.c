/* The caller's thread packs one chunk while a worker compresses and writes the one before. */
#include "trace/binary/writer.h"

#include <zstd.h>

#include "trace/binary/checkpoint.h"
#include "trace/binary/encoder.h"
#include "trace/binary/format.h"
#include "trace/binary/heap_codec.h"
#include "trace/binary/packer.h"
#include "trace/binary/table_codec.h"
#include "trace/worker.h"

enum {
    CHUNK_SLOTS = 2,
    /* A chunk ends early when a part passes this size, as `rep` or many events can make it. */
    PART_TARGET = 16 << 20,
    MOST_PACKED_AT_ONCE = 1 << 20,
    PACKED_PART_CAPACITY = PART_TARGET + 2 * MOST_PACKED_AT_ONCE,
    COMPRESSION_LEVEL = 1,
    RESIDUAL_HASH_LOG = 16,
    /* The live blocks are listed again once this many bytes have been packed for each. */
    PACKED_BYTES_PER_LISTED_BLOCK = 1024,
    /* Deep stacks make long chunks, or checkpoints would cost the depth times the run's length. */
    INSTRUCTIONS_PER_CHECKPOINT_BYTE = 64,
};

typedef struct {
    uint64_t first_instruction;
    uint64_t end_instruction;
    GString *parts[PART_COUNT];
} Chunk;

/* All that starts afresh in a forked child. */
typedef struct {
    Worker worker;
    Output *output;
    uint32_t tag;
    uint64_t offset;
    uint32_t chunk_count;
    GString *index;
    GString *payload;
    ZSTD_CCtx *zstd;
    TableSizes stored_rows;
    uint32_t chunks_since_heap_list;
    uint64_t bytes_since_heap_list;
} TraceFile;

typedef struct {
    Sink sink;
    const char *const *command;
    JobPlace place;
    Process *process;
    Packer *packer;
    TraceFile file;
    Chunk chunks[CHUNK_SLOTS];
    Chunk *chunk;
    PackedCursors cursors;
    HeapHistory heap_history;
} Writer;

static void write_section(TraceFile *file, SectionType type, uint32_t flags)
{
    const GString *payload = file->payload;
    SectionHeader header = {.type = type,
                            .flags = flags,
                            .trace_tag = file->tag,
                            .size = payload->len,
                            .payload_crc = libdeflate_crc32(0, payload->str, payload->len)};
    memcpy(header.magic, SECTION_MAGIC, MAGIC_BYTES);
    header.header_crc = section_header_crc(&header);
    output_write(file->output, &header, sizeof header);
    output_write(file->output, payload->str, payload->len);
    file->offset += sizeof header + payload->len;
    g_string_truncate(file->payload, 0);
}

static void append_compressed(TraceFile *file, Part part, const GString *bytes)
{
    /* Runs of addresses recur further apart than zstd's fastest level looks by default. */
    bool looks_far = part == PART_RESIDUALS;
    ZSTD_CCtx_setParameter(file->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(file->zstd, ZSTD_c_windowLog, looks_far ? MAX_WINDOW_LOG : 0);
    ZSTD_CCtx_setParameter(file->zstd, ZSTD_c_hashLog, looks_far ? RESIDUAL_HASH_LOG : 0);

    size_t start = file->payload->len;
    size_t room = ZSTD_compressBound(bytes->len);
    char *out = g_string_set_size(file->payload, start + sizeof(uint32_t) + room)->str + start;
    size_t size = ZSTD_compress2(file->zstd, out + sizeof(uint32_t), room, bytes->str, bytes->len);
    if (ZSTD_isError(size)) /* with this much room, only for lack of memory */
        g_error("cannot compress the trace: %s", ZSTD_getErrorName(size));
    memcpy(out, &(uint32_t){size}, sizeof(uint32_t));
    g_string_truncate(file->payload, start + sizeof(uint32_t) + size);
}

static void write_chunk(void *context, unsigned slot)
{
    Writer *writer = context;
    TraceFile *file = &writer->file;
    const Chunk *chunk = &writer->chunks[slot];
    append_unsigned(file->index, file->offset, 8);
    append_unsigned(file->index, chunk->first_instruction, 8);

    append_unsigned(file->payload, file->chunk_count++, 4);
    append_unsigned(file->payload, chunk->first_instruction, 8);
    append_unsigned(file->payload, chunk->end_instruction, 8);
    for (Part part = 0; part < PART_COUNT; part++)
        append_compressed(file, part, chunk->parts[part]);
    write_section(file, SECTION_CHUNK, 0);
    output_flush(file->output);
}

static uint8_t *start_of(const Chunk *chunk, Part part)
{
    return (uint8_t *)chunk->parts[part]->str;
}

static void list_block(void *context, const BlockEvent *event)
{
    Writer *writer = context;
    heap_event_encode(&writer->heap_history, event, writer->chunk->parts[PART_HEAP_STATE]);
}

static void store_heap_state(Writer *writer)
{
    TraceFile *file = &writer->file;
    if (file->bytes_since_heap_list / PACKED_BYTES_PER_LISTED_BLOCK >=
        block_index_count(writer->sink.heap->blocks))
        file->chunks_since_heap_list = file->bytes_since_heap_list = 0;
    append_uleb(writer->chunk->parts[PART_HEAP_STATE], file->chunks_since_heap_list);
    writer->heap_history = (HeapHistory){0};
    if (!file->chunks_since_heap_list++)
        heap_describe(writer->sink.heap, list_block, writer);
    writer->heap_history = (HeapHistory){0};
}

static void begin_chunk(Writer *writer)
{
    worker_wait(&writer->file.worker, CHUNK_SLOTS - 1);
    Chunk *chunk = writer->chunk = &writer->chunks[worker_next_slot(&writer->file.worker)];
    for (Part part = 0; part < PART_COUNT; part++)
        g_string_truncate(chunk->parts[part], 0);
    chunk->first_instruction = writer->process->instructions;
    checkpoint_encode(writer->process, chunk->parts[PART_CHECKPOINT]);
    store_heap_state(writer);
    writer->cursors = (PackedCursors){start_of(chunk, PART_EXITS), start_of(chunk, PART_TAGS),
                                      start_of(chunk, PART_RESIDUALS)};
}

/* Returns the size of the largest part. */
static size_t note_packed_sizes(Writer *writer)
{
    Chunk *chunk = writer->chunk;
    size_t exits = chunk->parts[PART_EXITS]->len =
        writer->cursors.exits - start_of(chunk, PART_EXITS);
    size_t tags = chunk->parts[PART_TAGS]->len = writer->cursors.tags - start_of(chunk, PART_TAGS);
    size_t residuals = chunk->parts[PART_RESIDUALS]->len =
        writer->cursors.residuals - start_of(chunk, PART_RESIDUALS);
    return MAX(MAX(exits, tags),
               MAX(residuals, chunk->parts[PART_EVENTS]->len + chunk->parts[PART_HEAP]->len));
}

static void end_chunk(Writer *writer)
{
    Chunk *chunk = writer->chunk;
    writer->file.bytes_since_heap_list += note_packed_sizes(writer);
    chunk->end_instruction = writer->process->instructions;
    packer_end_chunk(writer->packer, chunk->parts[PART_COUNTS]);
    tables_encode(writer->process->tables, &writer->file.stored_rows, chunk->parts[PART_TABLES]);
    writer->file.stored_rows = tables_sizes(writer->process->tables);
    worker_submit(&writer->file.worker, 1);
}

static uint64_t chunk_limit(const Chunk *chunk)
{
    uint64_t extra =
        chunk->parts[PART_CHECKPOINT]->len * INSTRUCTIONS_PER_CHECKPOINT_BYTE / CHUNK_INSTRUCTIONS;
    return (chunk->first_instruction / CHUNK_INSTRUCTIONS + 1 + extra) * CHUNK_INSTRUCTIONS;
}

static void make_room(Writer *writer)
{
    if (writer->process->instructions >= chunk_limit(writer->chunk) ||
        note_packed_sizes(writer) > PART_TARGET) {
        end_chunk(writer);
        begin_chunk(writer);
    }
}

static const uint8_t *add_records(Sink *sink, const uint8_t *at, const uint8_t *end)
{
    Writer *writer = (Writer *)sink;
    make_room(writer);
    return packer_add_records(writer->packer, at, at + MIN(end - at, MOST_PACKED_AT_ONCE),
                              chunk_limit(writer->chunk), &writer->cursors);
}

static void add_event(Sink *sink, const Event *event)
{
    Writer *writer = (Writer *)sink;
    make_room(writer);
    if (event->kind == EVENT_BLOCK) {
        *writer->cursors.exits++ = EXIT_CODE_BLOCK;
        heap_event_encode(&writer->heap_history, event_payload(event),
                          writer->chunk->parts[PART_HEAP]);
        heap_apply(sink->heap, writer->process, event_payload(event));
        return;
    }
    GString *events = writer->chunk->parts[PART_EVENTS];
    g_string_append_len(events, (const char *)event, (gssize)sizeof *event + event->size);
    packer_add_event(writer->packer, event, &writer->cursors);
}

static void write_info(Writer *writer, uint32_t pid)
{
    TraceFile *file = &writer->file;
    /* Not GLib's shared generator, whose state a forked child would repeat. */
    g_autoptr(GRand) random = g_rand_new();
    file->tag = g_rand_int(random);
    g_string_append_printf(file->payload, "%08x", file->tag);
    for (int i = 0; i < 3; i++)
        g_string_append_printf(file->payload, "%08x", g_rand_int(random));
    g_string_append_c(file->payload, '\0');
    append_string(file->payload, PACKAGE_VERSION);
    append_uleb(file->payload, pid);
    append_uleb(file->payload, g_strv_length((char **)writer->command));
    for (const char *const *argument = writer->command; *argument; argument++)
        append_string(file->payload, *argument);
    if (writer->place.size) {
        append_uleb(file->payload, writer->place.size);
        append_uleb(file->payload, writer->place.rank);
        append_string(file->payload, writer->place.host);
        append_string(file->payload, writer->place.job);
    }
    write_section(file, SECTION_INFO, 0);
}

/* In a forked child the parent's worker may have been in the middle of anything, so its memory is
 * left alone. */
static void begin_file(Sink *sink, Output *output, uint32_t pid)
{
    Writer *writer = (Writer *)sink;
    writer->file = (TraceFile){
        .worker = {.run = write_chunk,
                   .context = writer,
                   .slot_count = CHUNK_SLOTS,
                   .runs_beside_caller = true},
        .output = output,
        .offset = FILE_HEADER_BYTES,
        .index = g_string_new(NULL),
        .payload = g_string_new(NULL),
        .zstd = ZSTD_createCCtx(),
        .stored_rows = EMPTY_TABLE_SIZES,
    };
    output_write(output, FILE_MAGIC, MAGIC_BYTES);
    output_write(output, &(uint32_t){FORMAT_VERSION}, sizeof(uint32_t));
    write_info(writer, pid);

    packer_end_chunk(writer->packer, writer->chunks[0].parts[PART_COUNTS]);
    writer->process->instructions = 0;
    begin_chunk(writer);
}

static void finish_file(Sink *sink)
{
    Writer *writer = (Writer *)sink;
    TraceFile *file = &writer->file;
    end_chunk(writer);
    /* A second copy of the tables, so that a reader can skip chunks or lose one. */
    g_autoptr(GString) tables = g_string_new(NULL);
    if (file->worker.submitted > 1)
        tables_encode(writer->process->tables, &EMPTY_TABLE_SIZES, tables);
    worker_stop(&file->worker);

    uint64_t tables_offset = tables->len ? file->offset : 0;
    if (tables->len) {
        append_compressed(file, PART_TABLES, tables);
        write_section(file, SECTION_TABLES, SECTION_OPTIONAL);
    }
    uint64_t index_offset = file->offset;
    g_string_append_len(file->payload, file->index->str, (gssize)file->index->len);
    write_section(file, SECTION_INDEX, SECTION_OPTIONAL);
    append_unsigned(file->payload, index_offset, 8);
    append_unsigned(file->payload, tables_offset, 8);
    write_section(file, SECTION_TRAILER, 0);
}

Sink *binary_sink_new(const Tables *tables, VariableFinder finder, const char *const *command,
                      const JobPlace *place)
{
    Writer *writer = g_new0(Writer, 1);
    writer->sink = (Sink){begin_file, add_records, add_event, finish_file, heap_new()};
    writer->command = command;
    writer->place = *place;
    writer->process = process_new(tables);
    writer->packer = packer_new(writer->process, finder);
    for (unsigned slot = 0; slot < CHUNK_SLOTS; slot++)
        for (Part part = 0; part < PART_COUNT; part++)
            writer->chunks[slot].parts[part] =
                g_string_sized_new(part >= PART_EXITS ? PACKED_PART_CAPACITY : 0);
    return &writer->sink;
}
