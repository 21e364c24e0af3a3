/* Our text trace, and the two dialects of the first Gleipnir's. See docs/input-formats.md. */
#include "reader/text/label.h"

enum {
    PHYSICAL_ADDRESS_DIGITS = 16
};

static void set_dialect(Parser *parser, Dialect dialect)
{
    parser->dialect = dialect;
    parser->symbols.functions_have_objects = dialect == DIALECT_LATER;
    parser->facts->marks_its_end = dialect != DIALECT_EARLY;
    parser->facts->format = dialect >= DIALECT_EARLY ? "first Gleipnir" : gleipnir_format.name;
}

/* The early dialect has our grammar but no end mark. Its first stack access gives it away: that
 * lies where Valgrind put the stack in those years, or belongs to the start marker. */
G_GNUC_NO_INLINE static void tell_ours_from_early(Parser *parser, uint64_t address, Span label)
{
    uint64_t region = address >> 25;
    bool is_early = region == 0x7ff000000 >> 25 || region == 0xfff000000 >> 25 ||
                    span_is(label, "LV _zzq_result");
    set_dialect(parser, is_early ? DIALECT_EARLY : DIALECT_OURS);
}

/* The first Gleipnir may leave the function out, or write it with spaces: `f(int, char)`. */
G_GNUC_NO_INLINE static Span unescaped_function(Span field)
{
    if (is_label_kind(field.text))
        return (Span){field.text, 0};
    const char *end = field.text + field.length;
    for (const char *at = skip_blanks(end); !ends_field(*at) && !is_label_kind(at) && !is_value(at);
         at = skip_blanks(end)) {
        take_field(&at);
        end = at;
    }
    Span whole = {field.text, end - field.text};
    return whole.length > field.length && memchr(whole.text, '(', whole.length) ? whole : field;
}

ALWAYS_INLINE const char *skip_physical_address(const char *at)
{
    if (G_LIKELY(ends_field(at[1]) || ends_field(at[2])))
        return at;
    const char *end = at;
    uint64_t address;
    bool is_address = take_hex(&end, &address) && end - at >= PHYSICAL_ADDRESS_DIGITS;
    return is_address && take_blanks(&end) ? end : at;
}

ALWAYS_INLINE bool take_segment(const char **at, char *segment)
{
    static const char segments[256] = {['S'] = 'S', ['s'] = 'S', ['G'] = 'G', ['g'] = 'G',
                                       ['H'] = 'H', ['h'] = 'H', ['M'] = 'M', ['m'] = 'M'};
    /* A dump of a trace that has no segments writes a question mark. */
    uint8_t letter = *(*at)++;
    *segment = segments[letter];
    return (*segment || letter == '?') && take_blanks(at);
}

/* Takes what follows the function, and returns the next line. */
ALWAYS_INLINE const char *parse_rest(Parser *parser, const char *at, gleipnir_access *access,
                                     Span *label)
{
    *label = (Span){at, 0};
    if (*at == '\n')
        return at + 1;
    at = skip_blanks(at);
    if (!ends_field(*at) && !is_value(at) && access->kind != GLEIPNIR_INSTRUCTION) {
        at = parse_label(parser, at, access, label);
        if (!at)
            return NULL;
        if (G_LIKELY(*at == '\n'))
            return at + 1;
        at = skip_blanks(at);
    }
    if (is_value(at)) {
        take_field(&at);
        if (at[-1] != ']')
            return reject(parser, "the value lacks its closing bracket");
    }
    return take_line_end(&at) ? at : reject(parser, BAD_END);
}

ALWAYS_INLINE const char *parse_record(Parser *parser, const char *at, gleipnir_access *access,
                                       Span *label)
{
    uint8_t kind;
    uint64_t address;
    uint32_t size;
    uint32_t thread;
    char segment = 0;
    if (!take_operation(&at, &kind))
        return reject(parser, NULL);
    if (!take_hex(&at, &address) || !take_blanks(&at))
        return reject(parser, BAD_ADDRESS ", or nothing follows it");
    at = skip_physical_address(at);
    if (!take_decimal(&at, &size) || !is_valid_size(size) || !ends_field(*at))
        return reject(parser, BAD_SIZE);
    if (!take_blanks(&at) || !take_decimal(&at, &thread) || !take_blanks(&at))
        return reject(parser, "the thread is no number, or nothing follows it");
    if (kind != GLEIPNIR_INSTRUCTION && !take_segment(&at, &segment))
        return reject(parser, "the segment is not S, G, H or M, or nothing follows it");

    Span function = take_field(&at);
    if (G_UNLIKELY(parser->dialect >= DIALECT_EARLY)) {
        function = unescaped_function(function);
        at = function.text + function.length;
    } else if (!function.length) {
        return reject(parser, "the function is missing");
    }
    *access = (gleipnir_access){.address = address, .size = size, .kind = kind, .segment = segment};
    at = parse_rest(parser, at, access, label);
    if (!at)
        return NULL;

    if (kind == GLEIPNIR_INSTRUCTION)
        parser->instruction = address;
    else if (G_UNLIKELY(thread != parser->line_thread))
        parser->instruction = 0;
    parser->line_thread = thread;
    access->site = symbols_site(&parser->symbols, function, parser->instruction,
                                (Step){.kind = kind, .size = size});
    if (G_UNLIKELY(parser->dialect == DIALECT_OURS_OR_EARLY) && segment == 'S')
        tell_ours_from_early(parser, address, *label);
    return at;
}

static Pause read_records(Parser *parser)
{
    return read_records_with(parser, parse_record, 64, true);
}

/* One space between fields, and capitals up to the keyword, which may follow a thread's number. */
static bool spell_event(GString *event, const char *at)
{
    g_string_truncate(event, 0);
    for (unsigned words = 0; !take_line_end(&at);) {
        Span field = take_next_field(&at);
        if (!field.length)
            return false;
        if (event->len)
            g_string_append_c(event, ' ');
        g_string_append_len(event, field.text, (gssize)field.length);
        if (words < 2 && !g_ascii_isdigit(*field.text)) {
            g_string_ascii_up(event);
            words++;
        }
    }
    return true;
}

/* `pid` points at `517`, or at the later dialect's `516:517`. */
static LineKind start_trace(Parser *parser, const char *pid, Dialect dialect)
{
    uint32_t number;
    bool has_pid = take_decimal(&pid, &number);
    if (has_pid && *pid == ':') {
        pid++;
        has_pid = take_decimal(&pid, &number);
    }
    if (!has_pid) {
        parser->problem = "the process id is no number";
        return LINE_BAD;
    }
    if (parser->dialect == DIALECT_UNKNOWN || dialect == DIALECT_LATER)
        set_dialect(parser, dialect);
    parser->facts->pid = number;
    parser->facts->has_ended = false;
    parser->is_in_epilogue = false;
    return LINE_EVENT;
}

static LineKind classify(Parser *parser, Span line)
{
    const char *at = line.text;
    Span first = take_next_field(&at);
    Span keyword = take_next_field(&at);
    bool is_our_start = span_is(first, "START") && span_is(keyword, "PID");
    if (!is_our_start && !(span_is(first, "X") && keyword.length))
        return bad_or_foreign(parser);
    if (!spell_event(parser->event, line.text)) {
        parser->problem = "the line holds a control byte";
        return LINE_BAD;
    }
    if (is_our_start || span_is(keyword, "START"))
        return start_trace(parser, skip_blanks(at),
                           is_our_start ? DIALECT_OURS_OR_EARLY : DIALECT_LATER);
    if (span_is(keyword, "STATS")) {
        parser->is_in_epilogue = true;
        return LINE_IGNORED;
    }
    parser->facts->has_ended |= span_is(keyword, "END");
    return LINE_EVENT;
}

const TextFormat gleipnir_format = {
    .name = "text",
    .grammar = "`op address size thread segment function [kind name]` or an X line",
    .is_unmistakable = true,
    .read_records = read_records,
    .classify = classify,
};
