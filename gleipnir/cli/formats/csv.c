/* Comma-separated values, with a header. */
#include "cli/formats/rows.h"
#include "cli/spelling.h"

#define NOTHING(column) "",
#define COMMA(column) ",",
#define FIRST_HEADING(column) #column
#define LATER_HEADING(column) "," #column

static void *start(gleipnir_reader *reader)
{
    static const RowStyle style = {FOR_EACH_COLUMN(NOTHING, COMMA) "\n", append_csv_text};
    return rows_start(reader, &style);
}

const Format csv_output = {FOR_EACH_COLUMN(FIRST_HEADING, LATER_HEADING) "\n", start, rows_write,
                           rows_finish};
