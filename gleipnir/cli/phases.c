/* gleipnir phases: finds the parts of a run that execute the same code. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/sampling/phases.h"
#include "cli/destination.h"
#include "cli/spelling.h"
#include "cli/table.h"
#include "cli/traces.h"
#include "reader/binary_source.h"

enum {
    STRIP_WIDTH = 80
};

static struct {
    char *show, *most, *seed, *simpoint;
} given;

static const GOptionEntry options[] = {
    {"show", 0, 0, G_OPTION_ARG_FILENAME, &given.show, "What a row is [phases]",
     "phases|intervals"},
    {"max-phases", 0, 0, G_OPTION_ARG_FILENAME, &given.most, "Find no more than these [10]", "N"},
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given.seed, "Of the clustering [0]", "N"},
    {"simpoint", 0, 0, G_OPTION_ARG_FILENAME, &given.simpoint,
     "Also write SimPoint's files NAME.bb, NAME.simpoints and NAME.weights", "NAME"},
    {0},
};

typedef struct {
    TableFormat format;
    bool lists_intervals;
    unsigned most;
    uint64_t seed;
    bool has_several_traces;
    unsigned printed;
    bool has_refused;
} Request;

static void spell_vector(GString *line, const Phases *phases, uint32_t interval)
{
    const Intervals *intervals = phases->intervals;
    g_string_append_c(line, 'T');
    for (ExitCount at = exit_counts(intervals->rows[interval].counts); exit_counts_next(&at);) {
        uint64_t instructions = at.count * intervals->tables->exits.rows[at.exit].instruction_count;
        if (instructions)
            g_string_append_printf(line, ":%u:%" PRIu64 " ", at.exit, instructions);
    }
}

static void spell_simpoint(GString *line, const Phases *phases, uint32_t phase)
{
    g_string_append_printf(line, "%u %u", phases->rows[phase].representative, phase);
}

static double weight_of(const Phases *phases, uint32_t phase)
{
    return (double)phases->rows[phase].instructions / (double)phases->intervals->instructions;
}

static void spell_weight(GString *line, const Phases *phases, uint32_t phase)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(line, "%s %u",
                           g_ascii_formatd(number, sizeof number, "%.9f", weight_of(phases, phase)),
                           phase);
}

static const struct {
    const char *suffix;
    void (*spell)(GString *line, const Phases *phases, uint32_t row);
    bool lists_intervals;
} simpoint_files[] = {{".bb", spell_vector, true},
                      {".simpoints", spell_simpoint, false},
                      {".weights", spell_weight, false}};

static bool write_simpoint_files(const Phases *phases)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(simpoint_files); i++) {
        g_autofree char *path = g_strconcat(given.simpoint, simpoint_files[i].suffix, NULL);
        Output *output = destination_open(path);
        if (!output)
            return false;
        uint32_t rows =
            simpoint_files[i].lists_intervals ? phases->intervals->count : phases->count;
        for (uint32_t row = 0; row < rows; row++) {
            simpoint_files[i].spell(g_string_truncate(line, 0), phases, row);
            g_string_append_c(line, '\n');
            output_write(output, line->str, line->len);
        }
        if (!destination_close(output))
            return false;
    }
    const Interval *last = &phases->intervals->rows[phases->intervals->count - 1];
    if (last->start / CHUNK_INSTRUCTIONS != phases->intervals->count - 1)
        say("deep stacks have made some intervals longer; --show=intervals says where each starts");
    return true;
}

static json_t *phases_table(const Phases *phases, bool is_for_people)
{
    json_t *table = json_array();
    for (unsigned i = 0; i < phases->count; i++) {
        const Phase *phase = &phases->rows[i];
        json_t *row = add_row(table);
        set_count(row, "phase", i);
        json_object_set_new(row, is_for_people ? "share %" : "weight",
                            json_real(weight_of(phases, i) * (is_for_people ? 100 : 1)));
        set_count(row, "intervals", phase->intervals);
        if (!is_for_people)
            set_count(row, "instructions", phase->instructions);
        set_count(row, "representative", phase->representative);
        set_count(row, "starts_at", phases->intervals->rows[phase->representative].start);
        g_autofree char *functions = phase_spell_functions(phases, i);
        set_text(row, "functions", functions);
    }
    return table;
}

static json_t *intervals_table(const Phases *phases)
{
    json_t *table = json_array();
    for (uint32_t i = 0; i < phases->intervals->count; i++) {
        const Interval *interval = &phases->intervals->rows[i];
        json_t *row = add_row(table);
        set_count(row, "interval", i);
        set_count(row, "starts_at", interval->start);
        set_count(row, "instructions", interval->end - interval->start);
        set_count(row, "phase", phases->of_interval[i]);
    }
    return table;
}

/* A character for the commonest phase of each stretch. */
static void print_strip(const Phases *phases)
{
    static const char marks[MAX_PHASES + 1] = "0123456789abcdefghijklmnopqrstuvwxyz";
    uint32_t count = phases->intervals->count;
    uint32_t stretch = (count + STRIP_WIDTH - 1) / STRIP_WIDTH;
    printf("\nThe phases in time, %u interval%s to a character:\n", stretch,
           stretch > 1 ? "s" : "");
    for (uint32_t first = 0; first < count; first += stretch) {
        uint32_t votes[MAX_PHASES] = {0};
        unsigned commonest = 0;
        for (uint32_t i = first; i < MIN(first + stretch, count); i++)
            if (++votes[phases->of_interval[i]] > votes[commonest])
                commonest = phases->of_interval[i];
        putchar(marks[commonest]);
    }
    putchar('\n');
}

static void print_phases(const Request *request, const Trace *trace, const Phases *phases)
{
    const Intervals *intervals = phases->intervals;
    json_auto_t *rows = request->lists_intervals
                            ? intervals_table(phases)
                            : phases_table(phases, request->format == TABLE_FOR_PEOPLE);
    if (request->format == TABLE_JSON) {
        json_auto_t *result = json_object();
        set_text(result, "trace", trace->name);
        set_count(result, "instructions", intervals->instructions);
        set_count(result, "intervals", intervals->count);
        set_count(result, "phases", phases->count);
        json_object_set(result, "rows", rows);
        table_print_facts(TABLE_JSON, result, !request->printed);
    } else if (request->format == TABLE_CSV) {
        for (size_t i = 0; request->has_several_traces && i < json_array_size(rows); i++)
            set_text(json_array_get(rows, i), "trace", trace->name);
        table_print_rows(TABLE_CSV, rows, !request->printed);
    } else {
        g_autofree char *name = spell_printable(trace->name, "");
        g_autofree char *instructions = spell_grouped(intervals->instructions);
        printf("%s%s: %s instructions, %u intervals, %u phase%s\n\n", request->printed ? "\n" : "",
               name, instructions, intervals->count, phases->count, phases->count > 1 ? "s" : "");
        table_print_rows(TABLE_FOR_PEOPLE, rows, true);
        if (phases->count > 1 && !request->lists_intervals)
            print_strip(phases);
    }
}

/* Says why, if it gives none. */
static Intervals *read_enough_intervals(const Trace *trace)
{
    Source *source = reader_source(trace->reader);
    if (!source_is_binary_file(source)) {
        say("%s is no binary trace, so it has no block counts; make one with 'gleipnir record'",
            trace->name);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Intervals) intervals = intervals_read(source, &error);
    if (!intervals) {
        say("%s. Phases need a whole trace; record it again", error->message);
        return NULL;
    }
    if (intervals->count < FEWEST_INTERVALS_FOR_PHASES) {
        g_autofree char *instructions = spell_grouped(intervals->instructions);
        say("%s is too short to have phases: its %s instructions make fewer than %d intervals of "
            "16.8 million",
            trace->name, instructions, FEWEST_INTERVALS_FOR_PHASES);
        return NULL;
    }
    if (intervals->has_threads)
        say("%s has several threads; an interval holds whichever of them Valgrind ran then",
            trace->name);
    return g_steal_pointer(&intervals);
}

static bool analyse(Trace *trace, void *data)
{
    Request *request = data;
    g_autoptr(Intervals) intervals = read_enough_intervals(trace);
    request->has_refused |= !intervals;
    if (!intervals)
        return true;
    g_autoptr(Phases) phases = phases_find(intervals, request->most, request->seed);
    print_phases(request, trace, phases);
    request->printed++;
    return !given.simpoint || write_simpoint_files(phases);
}

static int run_phases(const Arguments *arguments)
{
    static const char *const shows[] = {"phases", "intervals", NULL};
    uint64_t most = given.most ? parse_count("--max-phases", given.most) : USUAL_MOST_PHASES;
    if (!most || most > MAX_PHASES)
        fail_usage("--max-phases takes from 1 to %d, not '%s'", MAX_PHASES, given.most);
    Request request = {.format = table_format(),
                       .lists_intervals = given.show && parse_choice("--show", given.show, shows),
                       .most = most,
                       .seed = given.seed ? parse_count("--seed", given.seed) : 0,
                       .has_several_traces = g_strv_length(arguments->paths) > 1};
    if (given.simpoint && request.has_several_traces)
        fail_usage("--simpoint takes one trace");
    for (size_t i = 0; given.simpoint && i < G_N_ELEMENTS(simpoint_files); i++) {
        g_autofree char *path = g_strconcat(given.simpoint, simpoint_files[i].suffix, NULL);
        destination_protect(path, arguments->paths);
    }
    int status = traces_visit(arguments, TRACE_PACKED, analyse, &request);
    return request.has_refused ? EXIT_FAILURE : status;
}

const Command phases_command = {
    .name = "phases",
    .summary = "Find the parts of a long run that execute the same code",
    .operands = TRACE_OPERANDS,
    .details = "A TRACE is binary, plain or compressed; - is standard input.\n"
               "After --, the program is recorded and read in one go, with any tool options given.",
    .options = {options, table_options},
    .run = run_phases,
};
