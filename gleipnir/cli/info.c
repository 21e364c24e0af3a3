/* gleipnir info: reads a whole trace and sums it up. */
#include <inttypes.h>

#include "cli/info/tally.h"
#include "cli/spelling.h"
#include "cli/table.h"
#include "cli/traces.h"

typedef struct {
    TableFormat format;
    unsigned printed;
} Info;

typedef struct {
    Tally *tally;
    GTree *threads; /* from its number to its count of accesses */
    uint64_t events;
} Counts;

static int compare_threads(const void *left, const void *right, void *unused)
{
    (void)unused;
    return (left > right) - (left < right);
}

static uint64_t *accesses_of_thread(Counts *counts, uint32_t thread)
{
    uint64_t *accesses = g_tree_lookup(counts->threads, GUINT_TO_POINTER(thread));
    if (!accesses) {
        accesses = g_new0(uint64_t, 1);
        g_tree_insert(counts->threads, GUINT_TO_POINTER(thread), accesses);
    }
    return accesses;
}

/* A thread counts even if it made no traced access. */
static void count_event(Counts *counts, const char *line)
{
    const char *colon = g_str_has_prefix(line, "X THREAD_CREATE ") ? strchr(line, ':') : NULL;
    if (colon)
        accesses_of_thread(counts, strtoul(colon + 1, NULL, 10));
    counts->events++;
}

static void count_trace(Counts *counts, Trace *trace)
{
    uint32_t thread = 0;
    uint64_t *thread_accesses = NULL;
    gleipnir_batch batch;
    while (trace_read(trace, &batch)) {
        if (batch.event)
            count_event(counts, batch.event);
        if (!batch.count)
            continue;
        if (!thread_accesses || batch.thread != thread) {
            thread = batch.thread;
            thread_accesses = accesses_of_thread(counts, thread);
        }
        *thread_accesses += batch.count;
        tally_add(counts->tally, batch.accesses, batch.count);
    }
}

static void set_share(json_t *facts, const char *key, uint64_t part, uint64_t whole)
{
    g_autofree char *percent_key = g_strconcat("percent_", key, NULL);
    set_count(facts, key, part);
    set_ratio(facts, percent_key, 100 * part, whole);
}

static void set_address(json_t *object, const char *key, uint64_t address)
{
    json_object_set_new(object, key, json_sprintf("0x%" PRIx64, address));
}

static json_t *add_table(json_t *facts, const char *key)
{
    json_object_set_new(facts, key, json_array());
    return json_object_get(facts, key);
}

static uint64_t count_accesses(const SegmentTally *tally)
{
    return tally->of_kind[GLEIPNIR_LOAD] + tally->of_kind[GLEIPNIR_STORE] +
           tally->of_kind[GLEIPNIR_MODIFY];
}

static void set_tally(json_t *object, const SegmentTally *tally)
{
    set_count(object, "accesses", count_accesses(tally));
    set_count(object, "loads", tally->of_kind[GLEIPNIR_LOAD]);
    set_count(object, "stores", tally->of_kind[GLEIPNIR_STORE]);
    set_count(object, "modifies", tally->of_kind[GLEIPNIR_MODIFY]);
    set_share(object, "named", tally->named, count_accesses(tally));
}

/* Returns their sum. */
static SegmentTally list_segments(json_t *table, const Tally *tally)
{
    static const char *const letters[] = {"S", "G", "H", "M", ""};
    SegmentTally total = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(letters); i++) {
        SegmentTally segment = tally_of_segment(tally, *letters[i]);
        for (size_t kind = 0; kind < G_N_ELEMENTS(total.of_kind); kind++)
            total.of_kind[kind] += segment.of_kind[kind];
        total.named += segment.named;
        if (!count_accesses(&segment))
            continue;
        json_t *row = add_row(table);
        set_text(row, "segment", *letters[i] ? letters[i] : "?");
        set_tally(row, &segment);
    }
    return total;
}

static void set_coverage(json_t *facts, const Tally *tally, bool knows_program)
{
    SegmentTally heap = tally_of_segment(tally, 'H');
    set_count(facts, "heap_accesses", count_accesses(&heap));
    set_share(facts, "heap_in_blocks", heap.named, count_accesses(&heap));
    set_share(facts, "heap_typed", heap.typed, count_accesses(&heap));
    set_ratio(facts, "percent_blocks_typed", 100 * heap.typed, heap.named);
    if (!knows_program)
        return;
    SegmentTally globals = tally_of_segment(tally, 'G');
    /* What has no name outside .data and .bss is no variable: literals, jump tables, the GOT. */
    uint64_t variables = globals.own.named + globals.writable.all - globals.writable.named;
    set_count(facts, "own_global_accesses", variables);
    set_share(facts, "own_globals_named", globals.own.named, variables);
    set_count(facts, "own_literal_accesses", globals.own.all - variables);
}

static gboolean list_thread(void *thread, void *accesses, void *table)
{
    json_t *row = add_row(table);
    set_count(row, "thread", GPOINTER_TO_UINT(thread));
    set_count(row, "accesses", *(uint64_t *)accesses);
    return FALSE;
}

static void list_objects(json_t *table, const Tables *tables)
{
    for (uint32_t i = 1; i < tables->objects.count; i++) {
        const Object *object = &tables->objects.rows[i];
        json_t *row = add_row(table);
        set_text(row, "object", tables_string(tables, object->path));
        set_address(row, "start", object->start);
        set_address(row, "end", object->end);
        set_text(row, "build_id",
                 object->build_id ? tables_string(tables, object->build_id) : NULL);
    }
}

static void set_identity(json_t *facts, const Trace *trace)
{
    const TraceFacts *stated = &reader_source(trace->reader)->facts;
    g_autofree char *command = stated->command ? spell_for_shell(stated->command) : NULL;
    set_text(facts, "trace", trace->name);
    set_text(facts, "format", stated->format);
    json_object_set_new(facts, "version",
                        stated->version ? json_integer(stated->version) : json_null());
    set_text(facts, "id", stated->id);
    set_text(facts, "command", command);
    json_object_set_new(facts, "pid", stated->pid ? json_sprintf("%u", stated->pid) : json_null());
    if (stated->place.size) {
        set_count(facts, "rank", stated->place.rank);
        set_count(facts, "ranks", stated->place.size);
        set_text(facts, "host", stated->place.host);
        set_text(facts, "job", *stated->place.job ? stated->place.job : NULL);
    }
    bool is_whole = stated->has_ended && !trace->is_damaged;
    bool can_tell = stated->marks_its_end || trace->is_damaged;
    json_object_set_new(facts, "whole", can_tell ? json_boolean(is_whole) : json_null());
}

static json_t *describe(const Trace *trace, const Counts *counts)
{
    const Source *source = reader_source(trace->reader);
    const Input *input = reader_input(trace->reader);
    uint64_t bytes = MAX(input_stored_size(input), input_stored_offset(input));
    json_t *segments = json_array();
    SegmentTally total = list_segments(segments, counts->tally);

    json_t *facts = json_object();
    set_identity(facts, trace);
    set_count(facts, "bytes", bytes);
    set_ratio(facts, "bytes_per_access", bytes, count_accesses(&total));
    set_count(facts, "instructions", source->instructions);
    set_count(facts, "events", counts->events);
    set_tally(facts, &total);
    set_coverage(facts, counts->tally, source->facts.program);
    json_object_set_new(facts, "segments", segments);
    g_tree_foreach(counts->threads, list_thread, add_table(facts, "threads"));
    list_objects(add_table(facts, "objects"), source->tables);
    return facts;
}

static bool sum_up(Trace *trace, void *data)
{
    Info *info = data;
    Counts counts = {tally_new(reader_source(trace->reader)),
                     g_tree_new_full(compare_threads, NULL, NULL, g_free), 0};
    count_trace(&counts, trace);
    json_auto_t *facts = describe(trace, &counts);
    table_print_facts(info->format, facts, !info->printed++);
    g_tree_unref(counts.threads);
    tally_free(counts.tally);
    return true;
}

static int info(const Arguments *arguments)
{
    return traces_visit(arguments, TRACE_PACKED, sum_up, &(Info){table_format(), 0});
}

const Command info_command = {
    .name = "info",
    .summary = "Count a trace's accesses, threads and objects, and check that it is whole",
    .operands = TRACE_OPERANDS,
    .details = TRACE_DETAILS,
    .options = {table_options},
    .run = info,
};
