#include "cli/flow/sequences.h"

#include "cli/destination.h"

enum {
    MOST_CORES = 1024
};

typedef enum {
    PER_TRACE,
    PER_THREAD,
    PER_CORE
} Per;

typedef struct {
    Sequence sequence;
    uint64_t gaps; /* that it has marked */
} Lane;

struct Sequences {
    const FlowFormat *format;
    const char *name;
    char **traces;
    Per per;
    unsigned cores;        /* 0 for the recorded processors */
    GHashTable *lanes;     /* by the number in the file's name */
    GHashTable *last_lane; /* of each thread */
    uint64_t gaps;
    bool has_failed;
};

static struct {
    char *per, *cores;
} given;

const GOptionEntry sequence_options[] = {
    {"per", 0, 0, G_OPTION_ARG_FILENAME, &given.per,
     "For branches and champsim: write FILE.N for each thread or core", "thread|core"},
    {"cores", 0, 0, G_OPTION_ARG_FILENAME, &given.cores,
     "For those two: deal the threads out to N cores [the processors that they ran on]", "N"},
    {0},
};

bool sequence_options_are_given(void)
{
    return given.per || given.cores;
}

Sequences *sequences_new(const FlowFormat *format, const char *name, char **traces)
{
    static const char *const pers[] = {"thread", "core", NULL};
    Per per = given.per ? PER_THREAD + parse_choice("--per", given.per, pers) : PER_TRACE;
    uint64_t cores = given.cores ? parse_count("--cores", given.cores) : 0;
    if (given.cores && (cores < 1 || cores > MOST_CORES))
        fail_usage("--cores must be from 1 to %d, not %s", MOST_CORES, given.cores);
    if (per != PER_TRACE && (!name || strcmp(name, "-") == 0))
        fail_usage("--per writes several files; give the start of their names with -o");
    Sequences *sequences = g_new(Sequences, 1);
    *sequences = (Sequences){.format = format,
                             .name = name,
                             .traces = traces,
                             .per = per,
                             .cores = cores,
                             .lanes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             .last_lane = g_hash_table_new(NULL, NULL)};
    return sequences;
}

static Lane *lane_of(Sequences *self, uint32_t number)
{
    Lane *lane = g_hash_table_lookup(self->lanes, GUINT_TO_POINTER(number));
    if (lane)
        return lane;
    g_autofree char *name = self->per == PER_TRACE ? g_strdup(self->name)
                                                   : g_strdup_printf("%s.%u", self->name, number);
    destination_protect(name, self->traces);
    lane = g_new(Lane, 1);
    *lane = (Lane){{.output = destination_open(name), .core = UNKNOWN_CORE}, self->gaps};
    g_hash_table_insert(self->lanes, GUINT_TO_POINTER(number), lane);
    const char *header = self->format->header;
    self->has_failed |= !lane->sequence.output;
    if (lane->sequence.output && header)
        output_write(lane->sequence.output, header, strlen(header));
    return lane;
}

static void close_lane(void *number, void *lane, void *sequences)
{
    (void)number;
    Output *output = lane ? g_steal_pointer(&((Lane *)lane)->sequence.output) : NULL;
    if (output && !destination_close(output))
        ((Sequences *)sequences)->has_failed = true;
}

bool sequences_close(Sequences *sequences)
{
    unsigned threads = g_hash_table_size(sequences->last_lane);
    if (sequences->per == PER_TRACE && threads > 1 && !sequences->format->mark)
        say("%u threads follow each other in the output; --per=thread gives each a file", threads);
    g_hash_table_foreach(sequences->lanes, close_lane, sequences);
    bool is_written = !sequences->has_failed;
    g_hash_table_unref(sequences->lanes);
    g_hash_table_unref(sequences->last_lane);
    g_free(sequences);
    return is_written;
}

bool sequences_need_switches(const Sequences *sequences)
{
    return sequences->per == PER_CORE && !sequences->cores;
}

void sequences_begin(Sequences *sequences)
{
    if (sequences->per == PER_TRACE)
        lane_of(sequences, 0);
}

Sequence *sequences_enter(Sequences *sequences, uint32_t thread, int processor)
{
    int core = sequences->cores ? (int)((thread - 1) % sequences->cores) : processor;
    Per per = sequences->per;
    Lane *lane = lane_of(sequences, per == PER_THREAD ? thread
                                    : per == PER_CORE ? MAX(core, 0)
                                                      : 0);
    Sequence *sequence = &lane->sequence;
    if (sequences->has_failed || !sequence->output || !output_check(sequence->output, NULL))
        return NULL;
    const FlowFormat *format = sequences->format;
    if (lane->gaps != sequences->gaps && format->mark)
        format->mark(sequence, BREAK_GAP, 0);
    lane->gaps = sequences->gaps;

    bool has_moved = g_hash_table_lookup(sequences->last_lane, GUINT_TO_POINTER(thread)) != lane;
    g_hash_table_insert(sequences->last_lane, GUINT_TO_POINTER(thread), lane);
    sequence->core = core;
    if (per != PER_THREAD && (has_moved || sequence->thread != thread) && format->mark)
        format->mark(sequence, BREAK_SWITCH, thread);
    sequence->thread = thread;
    return sequence;
}

void sequences_note_gap(Sequences *sequences)
{
    sequences->gaps++;
}

void sequences_note_exit(Sequences *sequences, uint32_t thread)
{
    if (sequences->per == PER_THREAD)
        close_lane(NULL, g_hash_table_lookup(sequences->lanes, GUINT_TO_POINTER(thread)),
                   sequences);
}
