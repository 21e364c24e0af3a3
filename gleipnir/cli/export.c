/* gleipnir export: writes a trace for other tools. */
#include "cli/convert.h"

static char *format_name;

static int export(const Arguments *arguments)
{
#define X(name) #name,
    static const char *const names[] = {FOR_EACH_EXPORT_FORMAT(X) NULL};
#undef X
#define X(name) &name##_output,
    static const Format *const formats[] = {FOR_EACH_EXPORT_FORMAT(X)};
#undef X
    return convert(arguments, formats[parse_choice("--format", format_name, names)]);
}

static const GOptionEntry options[] = {
#define X(name) " " #name
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "One of:" FOR_EACH_EXPORT_FORMAT(X),
     "NAME"},
#undef X
    {0},
};

const Command export_command = {
    .name = "export",
    .summary = "Write a trace for Dinero, DuckDB, pandas, Spark and other tools",
    .operands = "--format=NAME " TRACE_OPERANDS,
    .details = TRACE_DETAILS,
    .options = {options, convert_options, filter_options},
    .run = export,
};
