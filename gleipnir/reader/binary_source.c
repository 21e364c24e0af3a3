/* Replays the chunks of a binary trace, within a range of instructions. */
#include "names/labels.h"
#include "names/schedule_lines.h"
#include "names/text_writer.h"
#include "reader/chunks.h"
#include "reader/stored_heap.h"
#include "reader/stored_variables.h"
#include "trace/binary/checkpoint.h"
#include "trace/binary/unpacker.h"
#include "trace/binary/validate.h"

enum {
    RECENT_LABELS = 4096
};

typedef struct {
    uint32_t site;
    const Label *label;
} RecentLabel;

typedef struct {
    Source source;
    bool with_instructions;
    bool with_all_events;
    bool with_block_events;
    Chunks chunks;
    StoredVariables variables;
    StoredHeap heap;
    bool has_just_sought;
    Unpacker *unpacker;
    Process *process; /* NULL until a checkpoint gives it, and again after a gap */
    Replay *replay;
    bool refers;
    uint64_t from; /* what comes before this instruction is replayed unseen */
    bool has_passed_from;
    bool has_stopped;
    bool has_failed; /* so that the missing end is no news */

    bool is_in_chunk;
    Chunk chunk;
    Bytes records;
    GByteArray *events;
    Cursor next_event;

    Labels *labels;
    RecentLabel recent_labels[RECENT_LABELS];
    GString *text; /* an event's line or a label */
    char label[MAX_LABEL_BYTES];
    Batch batch;
} BinarySource;

static void forget_state(BinarySource *binary)
{
    unpacker_cancel(binary->unpacker);
    if (binary->replay)
        replay_settle(binary->replay);
    g_clear_pointer(&binary->replay, replay_free);
    g_clear_pointer(&binary->process, process_free);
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
    binary->process = checkpoint_decode(binary->source.tables,
                                        (Bytes){binary->events->data, binary->events->len});
    if (!binary->process)
        return false;
    binary->process->instructions = binary->chunk.first_instruction;
    binary->replay =
        replay_new(binary->process, binary->heap.heap, stored_variables_finder(&binary->variables),
                   binary->with_instructions);
    replay_merge_instructions(binary->replay, binary->source.merging);
    binary->refers = binary->source.referring && !binary->from && binary->source.stop == UINT64_MAX;
    if (binary->refers)
        replay_refer(binary->replay, binary->source.referring);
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
        bool is_skipped = chunk->end_instruction < binary->from;
        if (!stored_heap_enter(&binary->heap, chunk) ||
            (is_skipped && !stored_heap_skim(&binary->heap)))
            return fail_in_chunk(binary, error);
        if (chunk->number != follower || is_skipped || binary->heap.heap != heap)
            forget_state(binary);
        if (!is_skipped)
            return 1;
    }
}

static int enter_next_chunk(BinarySource *binary, GError **error)
{
    int outcome = find_chunk(binary, error);
    if (outcome <= 0)
        return outcome;
    if ((!binary->process && !restore_state(binary)) ||
        !decompress_frame(binary->chunk.frames[PART_EVENTS], binary->events))
        return fail_in_chunk(binary, error);
    if (stored_variables_update(&binary->variables))
        process_new_epoch(binary->process);
    binary->next_event = (Cursor){.rest = {binary->events->data, binary->events->len}};
    binary->records = (Bytes){0};
    binary->is_in_chunk = true;
    unpacker_start(binary->unpacker, binary->source.tables, &binary->chunk.frames[PART_EXITS]);
    return 1;
}

/* Makes sure that `records` is not empty. Returns as gleipnir_read(). */
static int get_records(BinarySource *binary, GError **error)
{
    while (!binary->is_in_chunk || !binary->records.size) {
        int outcome;
        if (!binary->is_in_chunk && (outcome = enter_next_chunk(binary, error)) <= 0)
            return outcome;
        outcome = unpacker_next(binary->unpacker, &binary->records);
        if (outcome < 0)
            return fail_in_chunk(binary, error);
        binary->is_in_chunk = outcome > 0;
    }
    return 1;
}

static void deliver_accesses(BinarySource *binary, gleipnir_batch *batch)
{
    batch->accesses = binary->batch.accesses;
    batch->count = binary->batch.count;
}

/* The batch holds one run of the exit's block. Delivers the part of it that is in the range. */
static void deliver_part_of_block(BinarySource *binary, ExitId exit, gleipnir_batch *batch)
{
    const Tables *tables = binary->source.tables;
    uint32_t first_step = tables->blocks.rows[tables->exits.rows[exit].block].first_step;
    size_t end = 0;
    size_t start = 0;
    for (size_t i = 0; i < binary->batch.count; i++) {
        uint64_t begun = batch->instructions +
                         count_instructions(&tables->steps.rows[first_step],
                                            binary->batch.accesses[i].site - first_step + 1);
        start += begun <= binary->from && !binary->has_passed_from;
        end += begun <= binary->source.stop;
    }
    batch->accesses = binary->batch.accesses + start;
    batch->count = end - MIN(start, end);
    batch->instructions = MAX(batch->instructions, binary->from);
    binary->has_passed_from |= binary->process->instructions > binary->from;
    binary->has_stopped = binary->process->instructions > binary->source.stop;
}

static void replay_some_records(BinarySource *binary, gleipnir_batch *batch)
{
    const uint8_t *start = binary->records.data;
    const uint8_t *end = start + binary->records.size;
    uint64_t until = binary->has_passed_from ? binary->source.stop : binary->from;
    const uint8_t *at = binary->refers
                            ? replay_references(binary->replay, start, end, &batch->count)
                            : replay_records(binary->replay, start, end, until, &binary->batch);
    if (at == start) {
        at = replay_records(binary->replay, start, start + 1, UINT64_MAX, &binary->batch);
        deliver_part_of_block(binary, *(const ExitId *)start, batch);
    } else if (binary->has_passed_from && !binary->refers) {
        deliver_accesses(binary, batch);
    }
    binary->records = (Bytes){at, end - at};
}

static const Event *take_event(BinarySource *binary)
{
    const Event *event = (const Event *)cursor_bytes(&binary->next_event, sizeof *event).data;
    if (!event || event->size % 4 || !cursor_bytes(&binary->next_event, event->size).data)
        return NULL;
    return event_is_valid(binary->source.tables, event) ? event : NULL;
}

static bool replay_one_event(BinarySource *binary, gleipnir_batch *batch)
{
    struct {
        Event event;
        BlockEvent payload;
    } block = {.event = {0, EVENT_BLOCK, sizeof(BlockEvent)}};
    const Event *event = &block.event;
    if (!((const EventStub *)binary->records.data)->is_block_event)
        event = take_event(binary);
    else if (!stored_heap_next(&binary->heap, &block.payload))
        event = NULL;
    if (!event)
        return false;
    binary->records =
        (Bytes){binary->records.data + sizeof(EventStub), binary->records.size - sizeof(EventStub)};
    replay_event(binary->replay, event, &binary->batch);
    binary->source.facts.has_ended |= event->kind == EVENT_END;
    if (event->kind == EVENT_CUT)
        deliver_part_of_block(binary, ((const CutEvent *)event_payload(event))->exit, batch);
    else if ((event != &block.event || binary->with_block_events) &&
             batch->instructions >= binary->from && batch->instructions < binary->source.stop &&
             (text_spell_event(binary->text, binary->process, binary->heap.heap, event) ||
              (binary->with_all_events &&
               spell_schedule_event(binary->text, binary->process, event))))
        batch->event = binary->text->str;
    return true;
}

static int reach_end(BinarySource *binary, GError **error)
{
    if (binary->source.facts.has_ended || binary->has_failed || !binary->process)
        return 0;
    Input *input = binary->chunks.sections.input;
    set_trace_error(error, input, input_offset(input),
                    "the trace is cut short: the program was killed while it was recorded");
    return -1;
}

static int read_batch(Source *source, gleipnir_batch *batch, GError **error)
{
    BinarySource *binary = (BinarySource *)source;
    while (!batch->count && !batch->event) {
        batch->accesses = NULL;
        if (binary->has_stopped)
            return 0;
        int outcome = get_records(binary, error);
        if (outcome == 0)
            outcome = reach_end(binary, error);
        if (outcome > 0) {
            batch->instructions = binary->process->instructions;
            batch->thread = binary->process->running->number;
            if (*(const ExitId *)binary->records.data)
                replay_some_records(binary, batch);
            else if (!replay_one_event(binary, batch))
                outcome = fail_in_chunk(binary, error);
        }
        binary->has_failed |= outcome < 0;
        if (outcome == 0 && binary->replay)
            replay_settle(binary->replay);
        if (outcome <= 0)
            return outcome;
        source->instructions = MIN(binary->process->instructions, source->stop);
        source->facts.program = binary->process->program;
    }
    return 1;
}

static bool seek(Source *source, uint64_t instructions, GError **error)
{
    BinarySource *binary = (BinarySource *)source;
    Input *input = binary->chunks.sections.input;
    bool is_ahead = !binary->process || (instructions > binary->process->instructions);
    if (input_can_seek(input)) {
        if (!is_ahead || !binary->is_in_chunk || instructions > binary->chunk.end_instruction) {
            forget_state(binary);
            chunks_seek(&binary->chunks, instructions);
            binary->has_just_sought = true;
        }
    } else if (!is_ahead && instructions != binary->process->instructions) {
        set_trace_error(error, input, input_offset(input),
                        "cannot go back in a stream or a compressed file");
        return false;
    }
    binary->from = source->instructions = instructions;
    binary->has_passed_from = instructions == 0;
    binary->has_stopped = false;
    return true;
}

static const char *label_of(Source *source, const gleipnir_access *access, size_t *length)
{
    BinarySource *binary = (BinarySource *)source;
    if (labels_trim(binary->labels))
        memset(binary->recent_labels, 0, sizeof binary->recent_labels);
    RecentLabel *recent = &binary->recent_labels[access->site % RECENT_LABELS];
    const char *end = NULL;
    if (recent->label && recent->site == access->site)
        end = label_put(binary->label, recent->label, access);
    if (!end) {
        *recent = (RecentLabel){access->site, labels_find(binary->labels, access)};
        end = label_put(binary->label, recent->label, access);
    }
    /* Without the space before it and the newline. */
    *length = end && access->variable ? end - binary->label - 2 : 0;
    return binary->label + 1;
}

static size_t callers(const Source *source, const gleipnir_access *access, uint32_t *calls,
                      size_t capacity)
{
    const BinarySource *binary = (const BinarySource *)source;
    return replay_callers(binary->replay, access - binary->batch.accesses, calls, capacity);
}

static size_t same_callers(const Source *source, const gleipnir_access *access)
{
    const BinarySource *binary = (const BinarySource *)source;
    return replay_same_callers(binary->replay, access - binary->batch.accesses, &binary->batch);
}

static void free_source(Source *source)
{
    BinarySource *binary = (BinarySource *)source;
    forget_state(binary);
    unpacker_free(binary->unpacker);
    stored_heap_deinit(&binary->heap);
    stored_variables_deinit(&binary->variables);
    chunks_deinit(&binary->chunks);
    labels_free(binary->labels);
    g_byte_array_unref(binary->events);
    g_string_free(binary->text, TRUE);
    tables_free(source->tables);
    g_free(binary);
}

Source *binary_source_new(Input *input, unsigned flags, GError **error)
{
    BinarySource *binary = g_new0(BinarySource, 1);
    Source *source = &binary->source;
    *source = (Source){
        .tables = tables_new(),
        .facts = {.format = "binary", .has_instructions = true, .marks_its_end = true},
        .read = read_batch,
        .seek = seek,
        .label = label_of,
        .callers = callers,
        .same_callers = same_callers,
        .has_typed_variables = true,
        .free = free_source,
    };
    binary->with_instructions = flags & GLEIPNIR_WITH_INSTRUCTIONS;
    binary->with_all_events = flags & GLEIPNIR_WITH_ALL_EVENTS;
    binary->with_block_events = !(flags & READER_WITHOUT_BLOCK_EVENTS);
    binary->has_passed_from = true;
    binary->unpacker = unpacker_new();
    binary->events = g_byte_array_new();
    binary->labels = labels_new(source->tables);
    binary->text = g_string_new(NULL);
    stored_heap_init(&binary->heap, source->tables);
    stored_variables_init(&binary->variables, source->tables);
    if (chunks_init(&binary->chunks, input, source->tables, &source->facts, error))
        return source;
    free_source(source);
    return NULL;
}
