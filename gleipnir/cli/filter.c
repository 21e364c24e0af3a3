#include "cli/filter.h"

#include <fnmatch.h>

#include "cli/block_paths.h"

enum {
    EVENT_KIND = GLEIPNIR_INSTRUCTION + 1,
    INSTRUCTION_BIT = 1 << GLEIPNIR_INSTRUCTION,
    ALL_KINDS = (2 << EVENT_KIND) - 1
};

typedef struct {
    GPtrArray *patterns; /* if empty, all rows pass */
    GByteArray *passes;  /* for each row of a table */
    bool has_matched;
} NameFilter;

/* In a binary trace, a path's root follows from the access's site and these two. */
typedef struct {
    uint32_t variable;
    uint8_t typing;
    bool passes;
} RootVerdict;

struct Filter {
    NameFilter variables;
    NameFilter functions;
    GHashTable *threads; /* if empty, all pass */
    unsigned kinds;
    uint64_t from;
    uint64_t to;
    unsigned reader_flags;

    Trace *trace;
    GByteArray *sites;   /* whether each one's function passes */
    GArray *roots;       /* each site's latest RootVerdict */
    gleipnir_batch rest; /* of the last batch, still to be judged */
    uint64_t not_before; /* keeps to the range if the seek failed */
};

static struct {
    char **variables;
    char **functions;
    char **threads;
    char **kinds;
    char *from;
    char *to;
    char *instructions;
    gboolean all_events;
} given;

const GOptionEntry filter_options[] = {
    {"variable", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.variables,
     "Only these variables or allocation sites; * and ? are wildcards", "NAME,..."},
    {"function", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.functions,
     "Only these functions; * and ? are wildcards", "NAME,..."},
    {"thread", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.threads, "Only these threads", "N,..."},
    {"kind", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.kinds,
     "Only these of load, store, modify, instruction, event", "L,S,M,I,X"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &given.from, "Start after N instructions", "N[K|M|G]"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &given.to, "Stop after N instructions", "N[K|M|G]"},
    {"trace-instructions", 0, 0, G_OPTION_ARG_FILENAME, &given.instructions,
     "Include instructions [only those of a text trace]", "yes|no"},
    {"all-events", 0, 0, G_OPTION_ARG_NONE, &given.all_events,
     "Include a binary trace's thread switches, joins, wake-ups, system calls and signals", NULL},
    {0},
};

static GPtrArray *split_lists(const char *option, char **lists)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    for (; lists && *lists; lists++) {
        if (!**lists)
            fail_usage("the list after %s is empty", option);
        g_autofree char **parts = g_strsplit(*lists, ",", -1);
        for (char **part = parts; *part; part++)
            g_ptr_array_add(items, *part);
    }
    return items;
}

static void name_filter_init(NameFilter *names, const char *option, char **lists)
{
    *names = (NameFilter){split_lists(option, lists), g_byte_array_new(), false};
    /* The comma may belong to the name, as in pair<int, int>::swap. */
    for (; lists && *lists; lists++)
        g_ptr_array_add(names->patterns, g_strdup(*lists));
}

static void name_filter_deinit(NameFilter *names)
{
    g_ptr_array_unref(names->patterns);
    g_byte_array_unref(names->passes);
}

static bool name_passes(NameFilter *names, const char *name)
{
    bool passes = !names->patterns->len;
    for (unsigned i = 0; name && i < names->patterns->len && !passes; i++) {
        const char *pattern = names->patterns->pdata[i];
        passes = strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
    }
    names->has_matched |= passes;
    return passes;
}

static void judge_next_row(NameFilter *names, const char *name)
{
    uint8_t passes = name_passes(names, name);
    g_byte_array_append(names->passes, &passes, 1);
}

static unsigned parse_kinds(void)
{
    static const char *const names[] = {"L",     "S",      "M",           "I",     "X", "load",
                                        "store", "modify", "instruction", "event", NULL};
    g_autoptr(GPtrArray) kinds = split_lists("--kind", given.kinds);
    unsigned bits = kinds->len ? 0 : ALL_KINDS;
    for (unsigned i = 0; i < kinds->len; i++)
        bits |= 1U << parse_choice("--kind", kinds->pdata[i], names) % (EVENT_KIND + 1);
    return bits;
}

static GHashTable *parse_threads(void)
{
    g_autoptr(GPtrArray) numbers = split_lists("--thread", given.threads);
    GHashTable *threads = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < numbers->len; i++)
        g_hash_table_add(threads, GSIZE_TO_POINTER(parse_count("--thread", numbers->pdata[i])));
    return threads;
}

static unsigned parse_instructions(unsigned kinds)
{
    static const char *const answers[] = {"no", "yes", NULL};
    bool is_refused =
        given.instructions && !parse_choice("--trace-instructions", given.instructions, answers);
    if (is_refused || !(kinds & INSTRUCTION_BIT))
        return 0;
    return given.instructions || given.kinds ? GLEIPNIR_WITH_INSTRUCTIONS
                                             : READER_INSTRUCTIONS_IN_TEXT;
}

Filter *filter_new(void)
{
    Filter *filter = g_new0(Filter, 1);
    name_filter_init(&filter->variables, "--variable", given.variables);
    name_filter_init(&filter->functions, "--function", given.functions);
    filter->threads = parse_threads();
    filter->kinds = parse_kinds();
    filter->reader_flags = parse_instructions(filter->kinds);
    filter->from = given.from ? parse_count("--from", given.from) : 0;
    filter->to = given.to ? parse_count("--to", given.to) : UINT64_MAX;
    if (filter->from > filter->to)
        fail_usage("--from=%s lies after --to=%s", given.from, given.to);
    filter->sites = g_byte_array_new();
    filter->roots = g_array_new(FALSE, TRUE, sizeof(RootVerdict));
    return filter;
}

void filter_free(Filter *filter)
{
    name_filter_deinit(&filter->variables);
    name_filter_deinit(&filter->functions);
    g_hash_table_unref(filter->threads);
    g_byte_array_unref(filter->sites);
    g_array_unref(filter->roots);
    g_free(filter);
}

unsigned filter_reader_flags(const Filter *filter)
{
    return filter->reader_flags | (given.all_events ? GLEIPNIR_WITH_ALL_EVENTS : 0);
}

void filter_attach(Filter *filter, Trace *trace)
{
    filter->trace = trace;
    g_byte_array_set_size(filter->variables.passes, 0);
    g_byte_array_set_size(filter->functions.passes, 0);
    g_byte_array_set_size(filter->sites, 0);
    g_array_set_size(filter->roots, 0);
}

void filter_start(Filter *filter, Trace *trace)
{
    filter_attach(filter, trace);
    filter->not_before = 0;
    gleipnir_stop_at(trace->reader, filter->to);
    if (filter->from && gleipnir_seek(trace->reader, filter->from) < 0) {
        trace_report_damage(trace);
        filter->not_before = filter->from;
    }
}

static void judge_new_rows(Filter *filter)
{
    const gleipnir_reader *reader = filter->trace->reader;
    const Tables *tables = reader_source(reader)->tables;
    for (uint32_t row = filter->variables.passes->len; row < tables->variables.count; row++)
        judge_next_row(&filter->variables, gleipnir_variable_name(reader, row));
    for (uint32_t row = filter->functions.passes->len; row < tables->functions.count; row++) {
        StringId name = tables->functions.rows[row].name;
        judge_next_row(&filter->functions, name ? tables_string(tables, name) : "???");
    }
    for (uint32_t row = filter->sites->len; row < tables->steps.count; row++) {
        uint32_t function = tables->instructions.rows[tables->steps.rows[row].instruction].function;
        g_byte_array_append(filter->sites, &filter->functions.passes->data[function], 1);
    }
    g_array_set_size(filter->roots, tables->steps.count);
}

void filter_range(const Filter *filter, uint64_t *from, uint64_t *to)
{
    *from = filter->from;
    *to = filter->to;
}

bool filter_keeps_site(Filter *filter, uint32_t site)
{
    if (site >= filter->sites->len)
        judge_new_rows(filter);
    return filter->sites->data[site];
}

bool filter_chooses_accesses(const Filter *filter)
{
    return filter->variables.patterns->len || filter->kinds != ALL_KINDS;
}

bool filter_keeps_thread(const Filter *filter, uint32_t thread)
{
    return !given.threads || g_hash_table_contains(filter->threads, GSIZE_TO_POINTER(thread));
}

static bool root_passes(Filter *filter, const gleipnir_access *access)
{
    gleipnir_reader *reader = filter->trace->reader;
    RootVerdict *verdict = &g_array_index(filter->roots, RootVerdict, access->site);
    if (access->typing && verdict->typing == access->typing &&
        verdict->variable == access->variable)
        return verdict->passes;
    if (!has_block_path(reader_source(reader), access))
        return false;
    g_autofree char *root = block_path_root(reader, access);
    *verdict =
        (RootVerdict){access->variable, access->typing, name_passes(&filter->variables, root)};
    return verdict->passes;
}

static inline bool access_passes(Filter *filter, const gleipnir_access *access)
{
    if (!(filter->sites->data[access->site] & filter->kinds >> access->kind))
        return false;
    return filter->variables.passes->data[access->variable] ||
           ((access->segment == 'H' || access->segment == 'M') && root_passes(filter, access));
}

/* Takes accesses that pass and follow each other. They stay in place, where the reader can tell
 * their names and calls. */
static bool take_run(Filter *filter, gleipnir_batch *batch)
{
    const gleipnir_access *at = filter->rest.accesses;
    const gleipnir_access *end = at + filter->rest.count;
    while (at < end && !access_passes(filter, at))
        at++;
    *batch = filter->rest;
    batch->accesses = at;
    while (at < end && access_passes(filter, at))
        at++;
    batch->count = at - batch->accesses;
    filter->rest.accesses = at;
    filter->rest.count = end - at;
    return batch->count;
}

bool filter_read(Filter *filter, gleipnir_batch *batch)
{
    while (!filter->rest.count || !take_run(filter, batch)) {
        if (!trace_read(filter->trace, batch))
            return false;
        if (batch->instructions < filter->not_before)
            continue;
        if (batch->event && filter->kinds & 1 << EVENT_KIND)
            break;
        if (batch->event || !filter_keeps_thread(filter, batch->thread))
            continue;
        if (!given.variables && !given.functions && filter->kinds == ALL_KINDS)
            break;
        judge_new_rows(filter);
        filter->rest = *batch;
    }
    return true;
}

void filter_report_unmatched(const Filter *filter)
{
    if (filter->variables.passes->len && !filter->variables.has_matched)
        say("no variable matches --variable. Give its name without indexes or members");
    if (filter->functions.passes->len && !filter->functions.has_matched)
        say("no function matches --function. Give its qualified name without parameters");
}
