/* Every format's parser tries the same lines, and the one that understands the most wins. */
#include "reader/text/detect.h"

enum {
    SAMPLE_BYTES = 64 * 1024,
    SHORT_BANNER_LINES = 10,
};

/* A tie goes to the earlier: our `M` and `I` lines are also extended din with a comment. */
static const TextFormat *const formats[] = {&gleipnir_format, &lackey_format, &extended_din_format,
                                            &din_format};

static Sample try_format(const TextFormat *format, Span lines)
{
    Sample sample = {.format = format, .facts.format = format->name};
    g_autoptr(Tables) tables = tables_new();
    g_autoptr(Parser) parser = parser_new(format, tables, &sample.facts);
    parser->with_instructions = true;
    parser->at = lines.text;
    parser->end = lines.text + lines.length;
    while (parser->at < parser->end) {
        parser_start_batch(parser);
        Pause pause = format->read_records(parser);
        sample.records += parser->count;
        if (pause != PAUSE_OTHER_LINE)
            continue;
        LineKind kind = parser_take_other_line(parser);
        sample.events += kind == LINE_EVENT;
        sample.banner_lines += kind == LINE_FOREIGN;
        sample.bad_lines += kind == LINE_BAD;
    }
    sample.dialect = parser->dialect;
    return sample;
}

/* 0 unless the format is plausible: in prose, "1 add salt" is a line of din. */
static uint64_t score(const Sample *sample)
{
    uint64_t good = sample->records + sample->events;
    bool is_proven =
        sample->format->is_unmistakable && (sample->records || sample->facts.marks_its_end);
    bool is_mostly_good =
        good >= sample->bad_lines && sample->banner_lines <= MAX(good, SHORT_BANNER_LINES);
    return is_proven || is_mostly_good ? good : 0;
}

static bool holds(Span text, const char *word)
{
    return memmem(text.text, text.length, word, strlen(word));
}

static const char *why_no_trace(Span start)
{
    if (!start.length)
        return "it is empty";
    if (start.length >= 2 &&
        (!memcmp(start.text, "\xff\xfe", 2) || !memcmp(start.text, "\xfe\xff", 2)))
        return "it is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`";
    if (memchr(start.text, 0, start.length))
        return "it holds binary data of another kind; only gzip, xz and zstd are unpacked";
    if (!holds(start, "\n"))
        return holds(start, "\r")
                   ? "its lines end in carriage returns alone; convert it with `tr '\\r' '\\n'`"
                   : "its first line has no end";
    if (holds(start, "== Lackey"))
        return "it is a lackey log without accesses; run lackey with --trace-mem=yes";
    return "its first lines are not Gleipnir's text, a lackey log or din";
}

bool detect_format(Input *input, Sample *sample, GError **error)
{
    const uint8_t *bytes;
    size_t count = input_peek(input, SAMPLE_BYTES, &bytes);
    Span start = {(const char *)bytes, MIN(count, SAMPLE_BYTES)};
    const char *last_newline = memrchr(start.text, '\n', start.length);
    Span lines = {start.text, last_newline ? last_newline + 1 - start.text : 0};

    uint64_t best = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        Sample candidate = try_format(formats[i], lines);
        if (score(&candidate) > best) {
            best = score(&candidate);
            *sample = candidate;
        }
    }
    if (best)
        return true;
    if (input_failure(input))
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "cannot read %s: %s", input_name(input),
                    input_failure(input));
    else
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is not a trace: %s",
                    input_name(input), why_no_trace(start));
    return false;
}
