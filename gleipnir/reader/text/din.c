/* Dinero's two text formats: `label address` and the extended `letter address size`, all in hex.
 * Whatever follows on a line is a comment. Neither says which fetch an access belongs to. */
#include <inttypes.h>

#include "reader/text/parser.h"

typedef enum {
    DIN_READ,
    DIN_WRITE,
    DIN_FETCH,
    DIN_MISCELLANEOUS,
    DIN_COPY_BACK,
    DIN_INVALIDATE,
} DinType;

/* Traditional din is about aligned words. */
enum {
    WORD_BYTES = 4
};

typedef struct {
    uint64_t type;
    uint64_t address;
    uint64_t size;
} DinRecord;

/* Most numbers other than addresses have one digit. */
ALWAYS_INLINE bool take_short_hex(const char **at, uint64_t *value)
{
    *value = (uint8_t)(**at - '0');
    if (G_UNLIKELY(*value > 9 || !ends_field((*at)[1])))
        return take_hex(at, value);
    ++*at;
    return true;
}

ALWAYS_INLINE bool take_type(const char **at, uint64_t *type, bool is_extended)
{
    static const uint8_t types_plus_1[256] = {
        ['r'] = 1, ['R'] = 1, ['w'] = 2, ['W'] = 2, ['i'] = 3, ['I'] = 3,
        ['m'] = 4, ['M'] = 4, ['c'] = 5, ['C'] = 5, ['v'] = 6, ['V'] = 6};
    *at = skip_blanks(*at);
    if (is_extended)
        *type = types_plus_1[(uint8_t) * (*at)++] - 1;
    else if (!take_short_hex(at, type))
        return false;
    return *type <= DIN_INVALIDATE && take_blanks(at);
}

/* A control byte is no comment: it may be a lone carriage return, with more records behind it. */
static const char *skip_comment(Parser *parser, const char *at)
{
    while (!take_line_end(&at)) {
        if (!take_blanks(&at))
            return reject(parser, BAD_END);
        take_field(&at);
    }
    return at;
}

ALWAYS_INLINE const char *parse_reference(Parser *parser, const char *at, DinRecord *reference,
                                          bool is_extended)
{
    if (!take_type(&at, &reference->type, is_extended))
        return reject(parser, NULL);
    if (!take_hex(&at, &reference->address) || !ends_field(*at))
        return reject(parser, BAD_ADDRESS);
    if (!is_extended) {
        reference->address &= -(uint64_t)WORD_BYTES;
        reference->size = WORD_BYTES;
    } else if (!take_blanks(&at) || !take_short_hex(&at, &reference->size) || !ends_field(*at) ||
               reference->size > UINT16_MAX) {
        return reject(parser, BAD_SIZE);
    }
    if (G_LIKELY(*at == '\n'))
        return at + 1;
    return at[0] == '\r' && at[1] == '\n' ? at + 2 : skip_comment(parser, at);
}

static const uint8_t kinds[] = {GLEIPNIR_LOAD, GLEIPNIR_STORE, GLEIPNIR_INSTRUCTION, GLEIPNIR_LOAD};

G_GNUC_NO_INLINE static uint32_t find_site(Parser *parser, DinType type, uint16_t size)
{
    Step step = {.kind = kinds[type],
                 .flags = type == DIN_MISCELLANEOUS ? STEP_MISCELLANEOUS : 0,
                 .size = size};
    uint32_t site = symbols_site(&parser->symbols, (Span){0}, 0, step);
    if (size < DIN_SITE_SIZES)
        parser->din_sites[type][size] = site;
    return site;
}

ALWAYS_INLINE const char *parse_record(Parser *parser, const char *line, gleipnir_access *access,
                                       bool is_extended)
{
    DinRecord reference;
    const char *next = parse_reference(parser, line, &reference, is_extended);
    if (!next)
        return NULL;
    if (G_UNLIKELY(reference.type >= DIN_COPY_BACK || !reference.size))
        return reject(parser, BAD_SIZE);
    uint32_t site =
        reference.size < DIN_SITE_SIZES ? parser->din_sites[reference.type][reference.size] : 0;
    /* The other fields are never anything but 0. */
    access->site = G_LIKELY(site) ? site : find_site(parser, reference.type, reference.size);
    access->address = reference.address;
    access->size = reference.size;
    access->kind = kinds[reference.type];
    return next;
}

ALWAYS_INLINE const char *parse_traditional(Parser *parser, const char *line,
                                            gleipnir_access *access, Span *label G_GNUC_UNUSED)
{
    return parse_record(parser, line, access, false);
}

ALWAYS_INLINE const char *parse_extended(Parser *parser, const char *line, gleipnir_access *access,
                                         Span *label G_GNUC_UNUSED)
{
    return parse_record(parser, line, access, true);
}

static Pause read_traditional(Parser *parser)
{
    return read_records_with(parser, parse_traditional, 16, false);
}

static Pause read_extended(Parser *parser)
{
    return read_records_with(parser, parse_extended, 16, false);
}

/* Orders to the cache are no accesses, so they become events. */
static LineKind classify(Parser *parser, Span line)
{
    DinRecord order;
    if (!parse_reference(parser, line.text, &order, parser->format == &extended_din_format) ||
        order.type < DIN_COPY_BACK)
        return bad_or_foreign(parser);
    g_string_printf(parser->event, "X %s %09" PRIx64 " %" PRIu64,
                    order.type == DIN_COPY_BACK ? "COPY_BACK" : "INVALIDATE", order.address,
                    order.size);
    return LINE_EVENT;
}

const TextFormat din_format = {
    .name = "din",
    .grammar = "a label from 0 to 5 and an address",
    .read_records = read_traditional,
    .classify = classify,
};

const TextFormat extended_din_format = {
    .name = "extended din",
    .grammar = "one of r, w, i, m, c and v, an address and a size",
    .read_records = read_extended,
    .classify = classify,
};
