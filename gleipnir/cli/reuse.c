#include "cache/notation.h"
#include "cli/reuse/tables.h"
#include "cli/traces.h"

enum {
    SUMMARY_WINDOWS = 8,
    USUAL_WINDOWS = 64,
    MAX_WINDOWS = 100000,
    ROWS_FOR_PEOPLE = 10
};

static struct {
    char *show;
    char *by;
    char *limit;
    char *sizes;
    char *line;
    char *window;
} given;

static const GOptionEntry reuse_options[] = {
    {"show", 0, 0, G_OPTION_ARG_FILENAME, &given.show, "What to print [summary; curve in CSV]",
     "summary|curve|distances|working-set"},
    {"by", 0, 0, G_OPTION_ARG_FILENAME, &given.by,
     "Split by variable, field, type, function, line, thread or path; or total [variable]",
     "TRAIT"},
    {"limit", 0, 0, G_OPTION_ARG_FILENAME, &given.limit,
     "Only the N that miss most; 0 for all [10; all in CSV and JSON]", "N"},
    {"sizes", 0, 0, G_OPTION_ARG_FILENAME, &given.sizes,
     "Cache sizes such as 48K,2M, or all at which the misses fall [powers of two]", "SIZE,...|all"},
    {"line", 0, 0, G_OPTION_ARG_FILENAME, &given.line, "The size of a line [64]", "BYTES"},
    {"window", 0, 0, G_OPTION_ARG_FILENAME, &given.window,
     "The accesses in each window of the working set [to suit the trace]", "N[K|M|G]"},
    {0},
};

static uint32_t parse_line(const char *text)
{
    uint64_t bytes;
    if (!notation_parse_size(text, &bytes) || !bytes || bytes > MAX_PAGE_BYTES)
        fail_usage("--line takes from 1 byte to 1G, such as 64 or 4K, not '%s'", text);
    return bytes;
}

static void parse_sizes(ReuseView *view, const char *list)
{
    g_autofree char *lower_case = g_strstrip(g_ascii_strdown(list, -1));
    view->has_all_sizes = g_str_equal(lower_case, "all");
    if (!*lower_case)
        fail_usage("the list after --sizes is empty");
    uint64_t line = view->options.line;
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item && !view->has_all_sizes; item++) {
        uint64_t bytes;
        if (!notation_parse_size(*item, &bytes) || bytes > INT64_MAX)
            fail_usage("--sizes takes 'all' or sizes such as 48K,2M, not '%s'", *item);
        uint64_t lines = MAX((bytes + line / 2) / line, 1);
        if (lines * line != bytes)
            fail_usage("--sizes: %s is no whole number of %u-byte lines. The nearest size that is "
                       "one is %" G_GUINT64_FORMAT,
                       *item, view->options.line, lines * line);
        g_array_append_val(view->sizes, lines);
    }
}

static void parse_windows(ReuseView *view)
{
    ReuseOptions *options = &view->options;
    options->most_windows = view->show == SHOW_WORKING_SET ? USUAL_WINDOWS : SUMMARY_WINDOWS;
    if (!given.window)
        return;
    options->window = parse_count("--window", given.window);
    options->most_windows = MAX_WINDOWS;
    if (!options->window)
        fail_usage("--window takes at least 1 access");
}

static ReuseView parse_view(void)
{
    static const char *const shows[] = {"summary", "curve", "distances", "working-set", NULL};
    ReuseView view = {.options = USUAL_REUSE_OPTIONS,
                      .format = table_format(),
                      .sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    view.show = view.format == TABLE_CSV ? SHOW_CURVE : SHOW_SUMMARY;
    view.limit = view.format == TABLE_FOR_PEOPLE ? ROWS_FOR_PEOPLE : 0;
    if (given.show)
        view.show = parse_choice("--show", given.show, shows);
    if (given.by)
        view.options.trait = parse_choice("--by", given.by, trait_names);
    if (given.limit)
        view.limit = parse_count("--limit", given.limit);
    if (given.line)
        view.options.line = parse_line(given.line);
    if (given.sizes)
        parse_sizes(&view, given.sizes);
    parse_windows(&view);
    view.options.precision = reuse_view_precision(&view);
    return view;
}

static StreamOptions stream_options(const ReuseView *view)
{
    return (StreamOptions){.details = trait_details(view->options.trait)};
}

static void explain_gaps(const Trace *trace, const ReuseView *view, const Reuse *reuse)
{
    const GArray *windows = reuse_windows(reuse);
    if (!windows->len)
        say("%s has no accesses to data", trace->name);
    else if (given.window && g_array_index(windows, ReuseWindow, 0).end > view->options.window)
        say("--window=%s gives more than the limit of %d windows, so they are longer", given.window,
            MAX_WINDOWS);
    bool lists_variables = view->options.trait == BY_VARIABLE && view->show != SHOW_WORKING_SET;
    if (windows->len && lists_variables &&
        reader_source(trace->reader)->tables->variables.count < 2)
        say("%s names no variables. To get names, record a program that was built with -g",
            trace->name);
}

static bool analyse(Trace *trace, void *data)
{
    ReuseView *view = data;
    StreamOptions options = stream_options(view);
    g_autoptr(Reuse) reuse = reuse_new(&view->options, NULL);
    g_autoptr(Stream) stream = trace_stream(trace, &options, reuse_stage(reuse));
    g_autoptr(GError) error = NULL;
    if (!reuse_check(reuse, &error)) {
        say("%s: %s", trace->name, error->message);
        return false;
    }
    explain_gaps(trace, view, reuse);
    reuse_view_print(view, reuse, stream_owners(stream)->tables, trace->name);
    return true;
}

static int reuse(const Arguments *arguments)
{
    ReuseView view = parse_view();
    view.names_traces = g_strv_length(arguments->paths) > 1;
    StreamOptions options = stream_options(&view);
    int status = traces_visit(arguments, stream_reader_flags(&options), analyse, &view);
    g_array_unref(view.sizes);
    return status;
}

const Command reuse_command = {
    .name = "reuse",
    .summary = "Show reuse distances, the misses at every cache size, and the working set",
    .operands = TRACE_OPERANDS,
    .details = "Misses are those of one fully associative LRU cache for the data of all threads.\n"
               "\n" TRACE_DETAILS,
    .options = {reuse_options, table_options},
    .run = reuse,
};
