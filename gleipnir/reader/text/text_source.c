/* The Source for every text format: batches, seeking, and what to say about damage. */
#include <inttypes.h>

#include "reader/text/detect.h"
#include "reader/text/lines.h"

/* Later bad lines are only counted. */
enum {
    MAX_REPORTED_LINES = 20
};

typedef struct {
    Source source;
    Input *input;
    Parser *parser;
    bool starts_without_instructions;

    bool is_out_of_input;
    bool last_line_is_cut;
    bool has_judged_end;
    unsigned reported_lines;
    uint64_t unreported_lines;
    uint64_t first_unreported_line;
} TextSource;

typedef enum {
    FOUND_RECORDS,
    FOUND_EVENT,
    FOUND_BAD_LINE,
    FOUND_STOP,
    FOUND_END,
} Found;

/* Returns false for a line that is too long. */
static bool refill(TextSource *text)
{
    Parser *parser = text->parser;
    Span lines;
    switch (take_lines(text->input, &lines)) {
    case LINES_WHOLE:
        parser->at = lines.text;
        parser->end = lines.text + lines.length;
        return true;
    case LINES_ENDED:
        text->is_out_of_input = true;
        text->last_line_is_cut = !parser_ignores(parser, lines);
        return true;
    default:
        parser->lines++;
        parser->instruction = 0;
        parser->problem = "the line is longer than 1 MiB";
        return false;
    }
}

static Found advance(TextSource *text, uint64_t stop)
{
    Parser *parser = text->parser;
    parser->stop = stop;
    parser_start_batch(parser);
    while (!text->is_out_of_input) {
        Pause pause = parser->format->read_records(parser);
        /* Labels point into the lines, so a batch also ends with them. */
        if (parser->count && pause != PAUSE_OTHER_LINE)
            return FOUND_RECORDS;
        if (pause == PAUSE_AT_STOP)
            return FOUND_STOP;
        if (pause == PAUSE_OUT_OF_LINES) {
            if (!refill(text))
                return FOUND_BAD_LINE;
            continue;
        }

        const char *line = parser->at;
        uint64_t lines = parser->lines;
        LineKind kind = parser_take_other_line(parser);
        if (kind != LINE_EVENT && kind != LINE_BAD)
            continue;
        if (!parser->count)
            return kind == LINE_EVENT ? FOUND_EVENT : FOUND_BAD_LINE;
        /* The records go first. */
        parser->at = line;
        parser->lines = lines;
        return FOUND_RECORDS;
    }
    return FOUND_END;
}

/* `line` is 0 for the whole file. */
G_GNUC_PRINTF(4, 5)
static int fail(const TextSource *text, GError **error, uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = line ? g_strdup_printf(": line %" PRIu64, line) : g_strdup("");
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s%s: %s", input_name(text->input), place,
                message);
    return -1;
}

static int fail_without_instructions(const TextSource *text, GError **error)
{
    return fail(text, error, 0, "cannot count instructions, because the trace lists none%s",
                text->parser->format == &gleipnir_format
                    ? "; record it with --trace-instructions=yes, or as a binary trace"
                    : "");
}

static void count_bad_line(TextSource *text)
{
    if (!text->unreported_lines++)
        text->first_unreported_line = text->parser->lines;
}

static int report_bad_line(TextSource *text, GError **error)
{
    const Parser *parser = text->parser;
    text->reported_lines++;
    return fail(text, error, parser->lines, "%s%s; the line is left out",
                parser->problem ? "" : "expected ",
                parser->problem ? parser->problem : parser->format->grammar);
}

static int report_unreported_lines(TextSource *text, GError **error)
{
    uint64_t count = text->unreported_lines;
    text->unreported_lines = 0;
    return count ? fail(text, error, text->first_unreported_line,
                        "bad lines left out from here on without a message of their own: %" PRIu64,
                        count)
                 : 0;
}

static int judge_end(TextSource *text, GError **error)
{
    const Source *source = &text->source;
    uint64_t line = text->parser->lines + 1;
    if (text->has_judged_end)
        return 0;
    text->has_judged_end = true;
    if (input_failure(text->input))
        return fail(text, error, line, "cannot read on: %s", input_failure(text->input));
    if (text->last_line_is_cut)
        return fail(text, error, line,
                    "the last line has no newline, so the trace may have been cut short; the line "
                    "is left out. If it is whole, add the newline");
    if (source->facts.marks_its_end && !source->facts.has_ended)
        return fail(text, error, line - 1, "the trace was cut short: it ends without `X END`");
    if (source->stop != UINT64_MAX && !source->facts.has_instructions)
        return fail_without_instructions(text, error);
    return 0;
}

static int read_batch(Source *source, gleipnir_batch *batch, GError **error)
{
    TextSource *text = (TextSource *)source;
    Parser *parser = text->parser;
    /* Rather than deliver the whole trace first. */
    if (source->stop != UINT64_MAX && text->starts_without_instructions &&
        !source->facts.has_instructions && !text->has_judged_end) {
        text->is_out_of_input = text->has_judged_end = true;
        return fail_without_instructions(text, error);
    }

    uint64_t before = source->instructions;
    Found found = before > source->stop ? FOUND_STOP : advance(text, source->stop);
    while (found == FOUND_BAD_LINE && text->reported_lines == MAX_REPORTED_LINES) {
        count_bad_line(text);
        before = parser->instructions;
        found = advance(text, source->stop);
    }
    source->instructions = parser->instructions;

    switch (found) {
    case FOUND_RECORDS:
        *batch = (gleipnir_batch){parser->accesses, parser->count, parser->thread, before, NULL};
        return 1;
    case FOUND_EVENT:
        *batch = (gleipnir_batch){parser->accesses, 0, parser->thread, parser->instructions,
                                  parser->event->str};
        return 1;
    case FOUND_BAD_LINE:
        return report_bad_line(text, error);
    default:
        return found == FOUND_END && !text->unreported_lines ? judge_end(text, error)
                                                             : report_unreported_lines(text, error);
    }
}

static bool seek(Source *source, uint64_t instructions, GError **error)
{
    TextSource *text = (TextSource *)source;
    if (!instructions && !text->parser->has_begun)
        return true;
    if (instructions < source->instructions) {
        fail(text, error, 0,
             "cannot go back from instruction %" PRIu64 " to %" PRIu64
             " in a text trace; open it again",
             source->instructions, instructions);
        return false;
    }
    for (Found found; (found = advance(text, instructions)) != FOUND_STOP && found != FOUND_END;)
        if (found == FOUND_BAD_LINE)
            count_bad_line(text);
    source->instructions = text->parser->instructions;
    if (!source->facts.has_instructions)
        fail_without_instructions(text, error);
    return source->facts.has_instructions;
}

static const char *label(Source *source, const gleipnir_access *access, size_t *length)
{
    const Parser *parser = ((TextSource *)source)->parser;
    Span span = parser->labels[access - parser->accesses];
    *length = span.length;
    return span.length ? span.text : "";
}

static void free_source(Source *source)
{
    parser_free(((TextSource *)source)->parser);
    tables_free(source->tables);
    g_free(source);
}

Source *text_source_new(Input *input, bool with_instructions, GError **error)
{
    Sample sample;
    if (!detect_format(input, &sample, error))
        return NULL;
    TextSource *text = g_new0(TextSource, 1);
    Source *source = &text->source;
    *source = (Source){.tables = tables_new(),
                       .facts = {.format = sample.facts.format,
                                 .pid = sample.facts.pid,
                                 .marks_its_end = sample.facts.marks_its_end},
                       .stop = UINT64_MAX,
                       .read = read_batch,
                       .seek = seek,
                       .label = label,
                       .free = free_source};
    text->input = input;
    text->starts_without_instructions = sample.records && !sample.facts.has_instructions;
    text->parser = parser_new(sample.format, source->tables, &source->facts);
    text->parser->with_instructions = with_instructions;
    text->parser->dialect = sample.dialect;
    return source;
}
