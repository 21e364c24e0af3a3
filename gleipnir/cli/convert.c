#include "cli/convert.h"

#include "cli/destination.h"

typedef struct {
    const Format *format;
    Filter *filter;
    Output *output;
} Conversion;

static char *output_name;

const GOptionEntry convert_options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_name, "Write here, not to standard output",
     "FILE"},
    {0},
};

const char *convert_output_name(void)
{
    return output_name;
}

/* Not before a trace has opened, so that a mistyped name leaves the output file alone. */
static Output *open_output(const Format *format)
{
    Output *output = destination_open(output_name);
    if (output && format->header)
        output_write(output, format->header, strlen(format->header));
    return output;
}

static bool convert_trace(Trace *trace, void *data)
{
    Conversion *conversion = data;
    const Format *format = conversion->format;
    if (!conversion->output)
        conversion->output = open_output(format);
    Output *output = conversion->output;
    if (!output)
        return false;

    void *state = format->start ? format->start(trace->reader) : NULL;
    gleipnir_batch batch;
    filter_start(conversion->filter, trace);
    while (output_check(output, NULL) && filter_read(conversion->filter, &batch))
        format->write(state, output, &batch);
    if (state)
        format->finish(state);
    return output_check(output, NULL);
}

int convert(const Arguments *arguments, const Format *format)
{
    g_autoptr(Filter) filter = filter_new();
    Conversion conversion = {format, filter, NULL};
    destination_protect(output_name, arguments->paths);
    int status = traces_visit(arguments, filter_reader_flags(filter), convert_trace, &conversion);
    if (conversion.output && !destination_close(conversion.output))
        return EXIT_FAILURE;
    filter_report_unmatched(filter);
    return status;
}
