#include "reader/text/parser.h"

static const char byte_order_mark[] = "\xef\xbb\xbf";

Parser *parser_new(const TextFormat *format, Tables *tables, TraceFacts *facts)
{
    Parser *parser = g_new0(Parser, 1);
    parser->format = format;
    parser->facts = facts;
    symbols_init(&parser->symbols, tables);
    parser->stop = UINT64_MAX;
    parser->event = g_string_new(NULL);
    parser->thread = 1;
    parser->respelled_labels = g_string_chunk_new(4096);
    return parser;
}

void parser_free(Parser *parser)
{
    symbols_deinit(&parser->symbols);
    g_string_free(parser->event, TRUE);
    g_string_chunk_free(parser->respelled_labels);
    g_free(parser);
}

void parser_start_batch(Parser *parser)
{
    parser->count = 0;
    g_string_chunk_clear(parser->respelled_labels);
}

static bool starts_with(Span line, const char *prefix)
{
    return prefix && line.length >= strlen(prefix) && !memcmp(line.text, prefix, strlen(prefix));
}

static bool is_remark(const Parser *parser, Span line)
{
    while (line.length && g_ascii_isspace(*line.text))
        line = (Span){line.text + 1, line.length - 1};
    return !line.length || *line.text == '#' || starts_with(line, parser->format->comment);
}

bool parser_ignores(const Parser *parser, Span line)
{
    return parser->is_in_epilogue || is_remark(parser, line);
}

LineKind bad_or_foreign(const Parser *parser)
{
    const char *at = parser->at;
    Span operation = take_next_field(&at);
    uint64_t address;
    bool has_record_shape =
        operation.length == 1 && take_blanks(&at) && take_hex(&at, &address) && ends_field(*at);
    return parser->problem || has_record_shape ? LINE_BAD : LINE_FOREIGN;
}

LineKind parser_take_other_line(Parser *parser)
{
    const char *newline = memchr(parser->at, '\n', parser->end - parser->at);
    Span line = {parser->at, newline - parser->at};
    if (starts_with(line, byte_order_mark)) {
        parser->at += strlen(byte_order_mark);
        return LINE_PREFIX;
    }
    LineKind kind = parser->format->classify(parser, line);
    if (kind == LINE_PREFIX)
        return kind;
    parser->at = newline + 1;
    parser->lines++;

    if (kind == LINE_EVENT)
        parser->has_begun = true;
    if (kind == LINE_EVENT || kind == LINE_IGNORED)
        return kind;
    if (parser_ignores(parser, line))
        return LINE_IGNORED;
    /* It may have been an instruction, and the next accesses are not the previous one's. */
    parser->instruction = 0;
    return parser->has_begun ? LINE_BAD : kind;
}
