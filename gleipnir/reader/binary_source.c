/* Replays the chunks of a binary trace, within a range of instructions. */
#include "reader/binary_source.h"

#include "reader/playback.h"
#include "reader/stored_heap.h"
#include "reader/stored_variables.h"
#include "trace/binary/checkpoint.h"
#include "trace/binary/unpacker.h"
#include "trace/binary/validate.h"

#define NO_CHUNK UINT32_MAX

typedef struct {
    Playback playback; /* it starts at a checkpoint, and again after a gap */
    Chunks chunks;
    StoredVariables variables;
    StoredHeap heap;
    bool has_just_sought;
    Unpacker *unpacker;
    bool has_failed;     /* so that the missing end is no news */
    uint32_t last_chunk; /* these two end what a jump began */
    uint64_t pause;

    bool is_in_chunk;
    Chunk chunk;
    Bytes records;
    GByteArray *events;
    Cursor next_event;
} BinarySource;

static void forget_state(BinarySource *binary)
{
    unpacker_cancel(binary->unpacker);
    playback_end(&binary->playback);
    binary->is_in_chunk = false;
}

static int fail_in_chunk(BinarySource *binary, GError **error)
{
    forget_state(binary);
    set_trace_error(error, binary->chunks.sections.input, binary->chunk.offset,
                    "the chunk is malformed");
    return -1;
}

static bool restore_state(BinarySource *binary)
{
    if (!decompress_frame(binary->chunk.frames[PART_CHECKPOINT], binary->events))
        return false;
    Process *process = checkpoint_decode(binary->playback.source.tables,
                                         (Bytes){binary->events->data, binary->events->len});
    if (!process)
        return false;
    process->instructions = binary->chunk.first_instruction;
    playback_start(&binary->playback, process, binary->heap.heap,
                   stored_variables_finder(&binary->variables));
    return true;
}

/* Passes over chunks that end before the range, taking only their heap events. */
static int find_chunk(BinarySource *binary, GError **error)
{
    Chunk *chunk = &binary->chunk;
    for (;;) {
        uint32_t follower = chunk->number + 1;
        int outcome = chunks_next(&binary->chunks, chunk, error);
        if (outcome <= 0)
            return outcome;
        uint32_t distance =
            binary->has_just_sought ? stored_heap_distance(&binary->heap, chunk) : 0;
        binary->has_just_sought = false;
        if (distance && chunks_go_back(&binary->chunks, chunk->number - distance))
            continue;

        const Heap *heap = binary->heap.heap;
        bool is_skipped = chunk->end_instruction < binary->playback.from;
        if (!stored_heap_enter(&binary->heap, chunk) ||
            (is_skipped && !stored_heap_skim(&binary->heap)))
            return fail_in_chunk(binary, error);
        if (chunk->number != follower || is_skipped || binary->heap.heap != heap)
            forget_state(binary);
        if (!is_skipped)
            return 1;
    }
}

static int enter_chunk(BinarySource *binary, GError **error)
{
    if ((!binary->playback.process && !restore_state(binary)) ||
        !decompress_frame(binary->chunk.frames[PART_EVENTS], binary->events))
        return fail_in_chunk(binary, error);
    if (stored_variables_update(&binary->variables))
        process_new_epoch(binary->playback.process);
    binary->next_event = (Cursor){.rest = {binary->events->data, binary->events->len}};
    binary->records = (Bytes){0};
    binary->is_in_chunk = true;
    unpacker_start(binary->unpacker, binary->playback.source.tables,
                   &binary->chunk.frames[PART_EXITS]);
    return 1;
}

static int enter_next_chunk(BinarySource *binary, GError **error)
{
    if (binary->chunk.number == binary->last_chunk)
        return 0;
    int outcome = find_chunk(binary, error);
    return outcome <= 0 ? outcome : enter_chunk(binary, error);
}

/* Makes sure that `records` is not empty. Returns as gleipnir_read(). */
static int get_records(BinarySource *binary, GError **error)
{
    while (!binary->is_in_chunk || !binary->records.size) {
        int outcome;
        if (!binary->is_in_chunk && (outcome = enter_next_chunk(binary, error)) <= 0)
            return outcome;
        outcome =
            unpacker_next(binary->unpacker, binary->playback.source.is_ahead, &binary->records);
        if (outcome < 0)
            return fail_in_chunk(binary, error);
        binary->is_in_chunk = outcome > 0;
    }
    return 1;
}

static void replay_some_records(BinarySource *binary, gleipnir_batch *batch)
{
    const uint8_t *start = binary->records.data;
    const uint8_t *end = start + binary->records.size;
    const uint8_t *at = playback_records(&binary->playback, start, end, batch);
    binary->records = (Bytes){at, end - at};
}

const Event *take_stored_event(Cursor *events, const Tables *tables)
{
    const Event *event = (const Event *)cursor_bytes(events, sizeof *event).data;
    if (!event || event->size % 4 || !cursor_bytes(events, event->size).data)
        return NULL;
    return event_is_valid(tables, event) ? event : NULL;
}

static bool replay_one_event(BinarySource *binary, gleipnir_batch *batch)
{
    struct {
        Event event;
        BlockEvent payload;
    } block = {.event = {0, EVENT_BLOCK, sizeof(BlockEvent)}};
    const Event *event = &block.event;
    if (!((const EventStub *)binary->records.data)->is_block_event)
        event = take_stored_event(&binary->next_event, binary->playback.source.tables);
    else if (!stored_heap_next(&binary->heap, &block.payload))
        event = NULL;
    if (!event)
        return false;
    binary->records =
        (Bytes){binary->records.data + sizeof(EventStub), binary->records.size - sizeof(EventStub)};
    playback_event(&binary->playback, event, batch);
    return true;
}

static int reach_end(BinarySource *binary, GError **error)
{
    if (binary->playback.source.facts.has_ended || binary->has_failed || !binary->playback.process)
        return 0;
    Input *input = binary->chunks.sections.input;
    set_trace_error(error, input, input_offset(input), KILLED_WHILE_RECORDED);
    return -1;
}

static int read_batch(Source *source, gleipnir_batch *batch, GError **error)
{
    BinarySource *binary = (BinarySource *)source;
    while (!batch->count && !batch->event) {
        if (binary->playback.has_stopped)
            return 0;
        int outcome = source->instructions < binary->pause ? get_records(binary, error) : 0;
        if (outcome == 0 && binary->last_chunk == NO_CHUNK)
            outcome = reach_end(binary, error);
        if (outcome > 0) {
            if (*(const ExitId *)binary->records.data)
                replay_some_records(binary, batch);
            else if (!replay_one_event(binary, batch))
                outcome = fail_in_chunk(binary, error);
        }
        binary->has_failed |= outcome < 0;
        if (outcome == 0)
            playback_settle(&binary->playback);
        if (outcome <= 0)
            return outcome;
    }
    return 1;
}

static bool seek(Source *source, uint64_t instructions, GError **error)
{
    BinarySource *binary = (BinarySource *)source;
    Input *input = binary->chunks.sections.input;
    bool is_ahead =
        !binary->playback.process || (instructions > binary->playback.process->instructions);
    if (input_can_seek(input)) {
        if (!is_ahead || !binary->is_in_chunk || instructions > binary->chunk.end_instruction) {
            forget_state(binary);
            chunks_seek(&binary->chunks, instructions);
            binary->has_just_sought = true;
        }
    } else if (!is_ahead && instructions != binary->playback.process->instructions) {
        set_trace_error(error, input, input_offset(input),
                        "cannot go back in a stream or a compressed file");
        return false;
    }
    playback_skip_to(&binary->playback, instructions);
    return true;
}

bool source_is_binary_file(const Source *source)
{
    return source->read == read_batch;
}

Chunks *binary_source_chunks(Source *source)
{
    return &((BinarySource *)source)->chunks;
}

/* Leaves the chunk read, and the heap as it is at the chunk's start. */
static int rebuild_heap(BinarySource *binary, GError **error)
{
    Chunk *chunk = &binary->chunk;
    uint32_t goal = chunk->number;
    uint32_t first = stored_heap_first_needed(&binary->heap, chunk);
    for (uint32_t number = first;; number++) {
        if (first != goal && !chunks_read(&binary->chunks, number, chunk, error))
            return -1;
        if (!stored_heap_enter(&binary->heap, chunk))
            return fail_in_chunk(binary, error);
        if (number == goal)
            return 1;
        if (!stored_heap_skim(&binary->heap))
            return fail_in_chunk(binary, error);
    }
}

bool binary_source_jump(Source *source, uint32_t first_chunk, uint32_t last_chunk, bool with_heap,
                        GError **error)
{
    BinarySource *binary = (BinarySource *)source;
    forget_state(binary);
    binary->last_chunk = last_chunk;
    if (!chunks_read(&binary->chunks, first_chunk, &binary->chunk, error))
        return false;
    int outcome = 1;
    if (with_heap)
        outcome = rebuild_heap(binary, error);
    else if (!stored_heap_enter_empty(&binary->heap, &binary->chunk))
        outcome = fail_in_chunk(binary, error);
    source->instructions = binary->chunk.first_instruction;
    return outcome > 0 && enter_chunk(binary, error) > 0;
}

void binary_source_pause_at(Source *source, uint64_t instructions)
{
    ((BinarySource *)source)->pause = instructions;
}

static void read_facts(Source *source)
{
    chunks_read_info(&((BinarySource *)source)->chunks);
}

static void free_source(Source *source)
{
    BinarySource *binary = (BinarySource *)source;
    playback_deinit(&binary->playback);
    unpacker_free(binary->unpacker);
    stored_heap_deinit(&binary->heap);
    stored_variables_deinit(&binary->variables);
    chunks_deinit(&binary->chunks);
    g_byte_array_unref(binary->events);
    tables_free(source->tables);
    g_free(binary);
}

Source *binary_source_new(Input *input, unsigned flags, GError **error)
{
    BinarySource *binary = g_new0(BinarySource, 1);
    Source *source = &binary->playback.source;
    playback_init(&binary->playback, tables_new(), flags);
    source->read = read_batch;
    source->seek = seek;
    source->read_facts = read_facts;
    source->free = free_source;
    binary->last_chunk = NO_CHUNK;
    binary->pause = UINT64_MAX;
    binary->unpacker = unpacker_new();
    binary->events = g_byte_array_new();
    stored_heap_init(&binary->heap, source->tables);
    stored_variables_init(&binary->variables, source->tables);
    if (chunks_init(&binary->chunks, input, source->tables, &source->facts, error))
        return source;
    free_source(source);
    return NULL;
}
