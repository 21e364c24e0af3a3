/* gleipnir export: writes a trace for other tools. */
#include "cli/convert.h"
#include "cli/flow/flow.h"

static char *format_name;

static int export(const Arguments *arguments)
{
#define X(name) #name,
    static const char *const names[] = {FOR_EACH_EXPORT_FORMAT(X) FOR_EACH_FLOW_FORMAT(X) NULL};
#undef X
#define X(name) &name##_output,
    static const Format *const formats[] = {FOR_EACH_EXPORT_FORMAT(X)};
#undef X
#define X(name) &name##_flow,
    static const FlowFormat *const flows[] = {FOR_EACH_FLOW_FORMAT(X)};
#undef X
    unsigned n = parse_choice("--format", format_name, names);
    if (n >= G_N_ELEMENTS(formats))
        return export_flow(arguments, flows[n - G_N_ELEMENTS(formats)], convert_output_name());
    if (sequence_options_are_given())
        fail_usage("--per and --cores are for --format=branches and champsim");
    return convert(arguments, formats[n]);
}

static const GOptionEntry options[] = {
#define X(name) " " #name
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
     "One of:" FOR_EACH_EXPORT_FORMAT(X) FOR_EACH_FLOW_FORMAT(X), "NAME"},
#undef X
    {0},
};

const Command export_command = {
    .name = "export",
    .summary = "Write a trace for Dinero, ChampSim, DuckDB, pandas, Spark and other tools",
    .operands = "--format=NAME " TRACE_OPERANDS,
    .details = TRACE_DETAILS,
    .options = {options, convert_options, sequence_options, filter_options},
    .run = export,
};
