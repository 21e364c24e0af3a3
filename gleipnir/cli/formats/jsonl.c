/* JSON Lines: an object on each line. */
#include "cli/formats/rows.h"
#include "cli/spelling.h"

#define FIRST_KEY(column) "{\"" #column "\":",
#define LATER_KEY(column) ",\"" #column "\":",

static void *start(gleipnir_reader *reader)
{
    static const RowStyle style = {FOR_EACH_COLUMN(FIRST_KEY, LATER_KEY) "}\n", append_json_text};
    return rows_start(reader, &style);
}

const Format jsonl_output = {NULL, start, rows_write, rows_finish};
