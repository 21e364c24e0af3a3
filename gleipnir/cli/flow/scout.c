#include "cli/flow/scout.h"

#include <stdlib.h>

/* Places in the trace are counts of instructions; 0 is none. */
struct Scout {
    const Trace *trace;
    Trace again;
    uint64_t from;
    bool has_started;
    bool has_ended;
    uint64_t gaps;
    /* By thread: where it stopped, and before that, where each signal that it is in stopped it. */
    GHashTable *stops;
    GHashTable *addresses; /* by place, where its thread went on */
};

Turn turn_of(const gleipnir_batch *batch)
{
    static const char *const words[] = {"", " SWITCH ", " SIGNAL ", " SIGNAL_RETURN ", " EXIT "};
    if (!batch->event)
        return (Turn){0};
    char *rest;
    uint32_t thread = strtoul(batch->event + 1, &rest, 10);
    for (TurnKind kind = TURN_SWITCH; thread && kind <= TURN_EXIT; kind++)
        if (g_str_has_prefix(rest, words[kind]))
            return (Turn){kind, thread, strtoul(rest + strlen(words[kind]), NULL, 10)};
    return (Turn){0};
}

Scout *scout_new(const Trace *trace, uint64_t from)
{
    Scout *scout = g_new(Scout, 1);
    *scout =
        (Scout){.trace = trace,
                .from = from,
                .stops = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                .addresses = g_hash_table_new(NULL, NULL)};
    return scout;
}

void scout_free(Scout *scout)
{
    g_clear_pointer(&scout->again.reader, gleipnir_close);
    g_hash_table_unref(scout->stops);
    g_hash_table_unref(scout->addresses);
    g_free(scout);
}

static GArray *stops_of(Scout *scout, uint32_t thread)
{
    GArray *stops = g_hash_table_lookup(scout->stops, GUINT_TO_POINTER(thread));
    if (!stops) {
        stops = g_array_new(FALSE, TRUE, sizeof(uint64_t));
        g_hash_table_insert(scout->stops, GUINT_TO_POINTER(thread), stops);
    }
    return g_array_set_size(stops, MAX(stops->len, 1));
}

/* Later rounds of a `rep` have accesses but no instruction. */
static void note_accesses(Scout *scout, const gleipnir_batch *batch, uint64_t end)
{
    GArray *stops = stops_of(scout, batch->thread);
    uint64_t *stop = &g_array_index(stops, uint64_t, stops->len - 1);
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->accesses[i].kind != GLEIPNIR_INSTRUCTION)
            continue;
        g_hash_table_insert(scout->addresses, GSIZE_TO_POINTER(*stop),
                            GSIZE_TO_POINTER(batch->accesses[i].address));
        *stop = end;
        return;
    }
}

static void read_on(Scout *scout)
{
    gleipnir_batch batch;
    int result = gleipnir_read(scout->again.reader, &batch);
    const Source *source = reader_source(scout->again.reader);
    scout->has_ended = result == 0;
    if (result < 0 || source->gaps != scout->gaps)
        g_hash_table_remove_all(scout->stops);
    scout->gaps = source->gaps;
    if (result <= 0)
        return;
    if (batch.count)
        note_accesses(scout, &batch, source->instructions);
    Turn turn = turn_of(&batch);
    if (turn.kind == TURN_SIGNAL || turn.kind == TURN_SIGNAL_RETURN) {
        GArray *stops = stops_of(scout, turn.thread);
        g_array_set_size(stops, turn.kind == TURN_SIGNAL ? stops->len + 1 : stops->len - 1);
    }
}

uint64_t scout_find(Scout *scout, uint64_t instructions)
{
    if (!scout->has_started) {
        scout->has_started = true;
        scout->again = trace_again(scout->trace, FLOW_READER_FLAGS);
        scout->has_ended = !scout->again.reader ||
                           (scout->from && gleipnir_seek(scout->again.reader, scout->from) < 0);
    }
    void *address;
    while (!(address = g_hash_table_lookup(scout->addresses, GSIZE_TO_POINTER(instructions))) &&
           !scout->has_ended)
        read_on(scout);
    return GPOINTER_TO_SIZE(address);
}
