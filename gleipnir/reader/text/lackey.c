/* The log of `valgrind --tool=lackey --trace-mem=yes`: `I  0401ab70,3` and ` S 1fff000c58,8`.
 * It often shares a file with the program's output, so lines unlike a record are ignored. */
#include "reader/text/parser.h"

/* Lackey pads addresses to this. */
enum {
    ADDRESS_DIGITS = 8
};

ALWAYS_INLINE const char *parse_record(Parser *parser, const char *at, gleipnir_access *access,
                                       Span *label G_GNUC_UNUSED)
{
    /* One of an operation's first two columns is blank, and a branch would mispredict which. */
    at += *at == ' ';
    uint8_t kind;
    uint64_t address;
    uint32_t size;
    if (!take_operation(&at, &kind))
        return reject(parser, NULL);
    if (!take_hex(&at, &address) || *(at = skip_blanks(at)) != ',')
        return reject(parser, BAD_ADDRESS ", followed by a comma");
    at = skip_blanks(at + 1);
    if (!take_decimal(&at, &size) || !is_valid_size(size))
        return reject(parser, BAD_SIZE);
    if (!take_line_end(&at))
        return reject(parser, BAD_END);

    uint64_t instruction = kind == GLEIPNIR_INSTRUCTION ? address : parser->instruction;
    parser->instruction = instruction;
    access->site =
        symbols_site(&parser->symbols, (Span){0}, instruction, (Step){.kind = kind, .size = size});
    access->address = address;
    access->size = size;
    access->kind = kind;
    return at;
}

static Pause read_records(Parser *parser)
{
    return read_records_with(parser, parse_record, 16, false);
}

/* Output without a newline of its own has the next record stuck to its end. Returns that record,
 * which must be spelled exactly as lackey does, or NULL. */
static const char *record_after_output(Span line)
{
    const char *comma = memrchr(line.text, ',', line.length);
    if (!comma)
        return NULL;
    const char *address = comma;
    while (address > line.text && g_ascii_isxdigit(address[-1]))
        address--;
    if (comma - address < ADDRESS_DIGITS || address - line.text <= 3)
        return NULL;
    const char *record = address - 3;
    bool is_access = record[0] == ' ' && record[1] && strchr("LSM", record[1]) && record[2] == ' ';
    return is_access || !memcmp(record, "I  ", 3) ? record : NULL;
}

/* "I am done" and "x 10" are output; "I 04zz,3" and "Q 0401ab70,3" are not. */
static bool is_damaged_record(const Parser *parser, const char *at)
{
    Span operation = take_next_field(&at);
    Span rest = take_next_field(&at);
    if (operation.length != 1 || !g_ascii_isalpha(*operation.text))
        return false;
    const char *comma = memchr(rest.text, ',', rest.length);
    if (comma && g_ascii_isdigit(comma[1]))
        return parser->problem || comma - rest.text >= ADDRESS_DIGITS;
    return parser->problem && g_ascii_isupper(*operation.text) && g_ascii_isdigit(*rest.text);
}

static LineKind classify(Parser *parser, Span line)
{
    if (line.text[0] == '=' && line.text[1] == '=') {
        const char *pid = line.text + 2;
        uint32_t number;
        if (!parser->facts->pid && take_decimal(&pid, &number) && *pid == '=')
            parser->facts->pid = number;
    }
    if (is_damaged_record(parser, line.text))
        return LINE_BAD;
    const char *record = record_after_output(line);
    if (!record)
        return LINE_IGNORED;
    parser->at = record;
    return LINE_PREFIX;
}

const TextFormat lackey_format = {
    .name = "lackey",
    .grammar = "one of I, L, S and M, then address,size",
    .comment = "==",
    .is_unmistakable = true,
    .read_records = read_records,
    .classify = classify,
};
