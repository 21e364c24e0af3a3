#include "reader/intervals.h"

#include "reader/binary_source.h"
#include "trace/binary/encoder.h"

static bool counts_are_valid(const GByteArray *counts, const Tables *tables, const Chunk *chunk)
{
    uint64_t left = chunk->end_instruction - chunk->first_instruction;
    ExitId last = 0;
    ExitCount at = exit_counts(counts);
    for (; exit_counts_next(&at); last = at.exit) {
        uint64_t instructions;
        if (at.exit <= last || at.exit >= tables->exits.count ||
            __builtin_mul_overflow(at.count, tables->exits.rows[at.exit].instruction_count,
                                   &instructions) ||
            __builtin_sub_overflow(left, instructions, &left))
            return false;
    }
    return !at.rest.failed;
}

static bool look_for_threads(Intervals *intervals, const GByteArray *events)
{
    for (Cursor cursor = {.rest = {events->data, events->len}}; cursor.rest.size;) {
        const Event *event = take_stored_event(&cursor, intervals->tables);
        if (!event)
            return false;
        if (event->kind == EVENT_THREAD_CREATE)
            intervals->has_threads |= ((const ThreadCreateEvent *)event_payload(event))->parent;
    }
    return true;
}

static GByteArray *merge_counts(const GByteArray *one, const GByteArray *other)
{
    GString *merged = g_string_new(NULL);
    ExitCount a = exit_counts(one);
    ExitCount b = exit_counts(other);
    bool has_a = exit_counts_next(&a);
    bool has_b = exit_counts_next(&b);
    for (ExitId last = 0; has_a || has_b;) {
        ExitId exit = MIN(has_a ? a.exit : UINT32_MAX, has_b ? b.exit : UINT32_MAX);
        bool takes_a = has_a && a.exit == exit;
        bool takes_b = has_b && b.exit == exit;
        append_uleb(merged, exit - last);
        append_uleb(merged, takes_a * a.count + takes_b * b.count);
        last = exit;
        has_a = takes_a ? exit_counts_next(&a) : has_a;
        has_b = takes_b ? exit_counts_next(&b) : has_b;
    }
    return g_bytes_unref_to_array(g_string_free_to_bytes(merged));
}

static bool add_chunk(Intervals *intervals, GArray *rows, const Chunk *chunk)
{
    g_autoptr(GByteArray) counts = g_byte_array_new();
    g_autoptr(GByteArray) events = g_byte_array_new();
    if (chunk->first_instruction != intervals->instructions ||
        chunk->end_instruction < chunk->first_instruction ||
        !decompress_frame(chunk->frames[PART_COUNTS], counts) ||
        !counts_are_valid(counts, intervals->tables, chunk) ||
        !decompress_frame(chunk->frames[PART_EVENTS], events) ||
        !look_for_threads(intervals, events))
        return false;
    intervals->instructions = chunk->end_instruction;

    Interval *last = rows->len ? &g_array_index(rows, Interval, rows->len - 1) : NULL;
    if (last &&
        (last->start / CHUNK_INSTRUCTIONS == chunk->first_instruction / CHUNK_INSTRUCTIONS ||
         chunk->first_instruction == chunk->end_instruction)) {
        g_autoptr(GByteArray) earlier = last->counts;
        last->counts = merge_counts(earlier, counts);
        last->end = chunk->end_instruction;
        last->last_chunk = chunk->number;
        return true;
    }
    Interval added = {chunk->first_instruction, chunk->end_instruction, chunk->number,
                      chunk->number, g_steal_pointer(&counts)};
    g_array_append_val(rows, added);
    return true;
}

Intervals *intervals_read(Source *source, GError **error)
{
    Chunks *chunks = binary_source_chunks(source);
    g_autoptr(Intervals) intervals = g_new0(Intervals, 1);
    intervals->tables = source->tables;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Interval));
    Chunk chunk;
    int outcome;
    while ((outcome = chunks_next(chunks, &chunk, error)) > 0 && add_chunk(intervals, rows, &chunk))
        continue;
    if (outcome > 0)
        set_trace_error(error, chunks->sections.input, chunk.offset, "the chunk is malformed");
    intervals->count = rows->len;
    intervals->rows = (Interval *)g_array_free(rows, FALSE);
    return outcome ? NULL : g_steal_pointer(&intervals);
}

void intervals_free(Intervals *intervals)
{
    for (uint32_t i = 0; i < intervals->count; i++)
        g_byte_array_unref(intervals->rows[i].counts);
    g_free(intervals->rows);
    g_free(intervals);
}

uint64_t *intervals_accesses_so_far(const Intervals *intervals)
{
    const Tables *tables = intervals->tables;
    g_autofree uint16_t *of_exit = g_new0(uint16_t, tables->exits.count);
    for (ExitId id = 1; id < tables->exits.count; id++) {
        const Exit *exit = &tables->exits.rows[id];
        const Step *steps = &tables->steps.rows[tables->blocks.rows[exit->block].first_step];
        for (uint32_t i = 0; i < exit->step_count; i++)
            of_exit[id] += step_is_access(&steps[i]);
    }
    uint64_t *sums = g_new(uint64_t, intervals->count);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < intervals->count; i++) {
        for (ExitCount at = exit_counts(intervals->rows[i].counts); exit_counts_next(&at);)
            sum += at.count * of_exit[at.exit];
        sums[i] = sum;
    }
    return sums;
}
