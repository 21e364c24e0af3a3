/* gleipnir dump: prints a trace as text. */
#include "cli/convert.h"

static int dump(const Arguments *arguments)
{
    return convert(arguments, &text_output);
}

const Command dump_command = {
    .name = "dump",
    .summary = "Print a trace, or part of it, as text",
    .operands = TRACE_OPERANDS,
    .details = TRACE_DETAILS,
    .options = {convert_options, filter_options},
    .run = dump,
};
