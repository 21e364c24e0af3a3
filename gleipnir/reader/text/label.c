#include "reader/text/label.h"

typedef struct {
    SymbolClass class;
    bool is_scalar;
    uint32_t instance;
} Kind;

ALWAYS_INLINE bool take_kind(const char **at, Kind *kind)
{
    int scope = (*at)[0] | ' ';
    int shape = (*at)[1] | ' ';
    bool is_block = (*at)[1] == '-';
    *at += 2;
    if (is_block) {
        *kind = (Kind){.class = SYMBOL_BLOCK};
        return (scope == 'h' || scope == 'm') && take_decimal(at, &kind->instance);
    }
    *kind = (Kind){scope == 'l' ? SYMBOL_LOCAL : SYMBOL_GLOBAL, shape == 'v', 0};
    return ((scope == 'l') | (scope == 'g')) & ((shape == 'v') | (shape == 's'));
}

bool is_label_kind(const char *at)
{
    Kind kind;
    return take_kind(&at, &kind) && is_blank(*at);
}

/* A path follows the last scope, which may hold any bracket. Fortran's starts with ( or a %
 * that begins no escape. */
G_GNUC_NO_INLINE static size_t qualified_root_length(Span name)
{
    const char *colon = memrchr(name.text, ':', name.length);
    size_t length = colon ? colon - name.text : 1;
    for (; length < name.length; length++) {
        const char *at = name.text + length;
        if (*at == '[' || *at == '.' || *at == '(' || (*at == '%' && !g_ascii_isdigit(at[1])))
            break;
    }
    return length;
}

/* How much of the name is the variable's, without the path. */
ALWAYS_INLINE size_t root_length(Span name)
{
    size_t length = name.length;
    for (size_t i = 0; i < name.length; i += 16) {
        __m128i bytes = load_16(name.text + i);
        unsigned inside = (1U << MIN(name.length - i, 16)) - 1;
        __m128i rare = _mm_or_si128(bytes_equal(bytes, ':'), bytes_at_most(bytes, '('));
        if (G_UNLIKELY(_mm_movemask_epi8(rare) & inside))
            return qualified_root_length(name);
        unsigned starts =
            _mm_movemask_epi8(_mm_or_si128(bytes_equal(bytes, '['), bytes_equal(bytes, '.')));
        size_t start = starts ? i + __builtin_ctz(starts) : SIZE_MAX;
        length = MIN(length, start);
    }
    return length ? length : name.length;
}

/* A block's name is `site.offset`, and a site that the user named may hold dots. */
ALWAYS_INLINE size_t site_length(Span name)
{
    size_t dot = name.length - 1;
    while (dot && (g_ascii_isdigit(name.text[dot]) || name.text[dot] == '-'))
        dot--;
    return dot && name.text[dot] == '.' ? dot : name.length;
}

G_GNUC_NO_INLINE static Span respell(Parser *parser, Span label)
{
    char *copy =
        g_string_chunk_insert_len(parser->respelled_labels, label.text, (gssize)label.length);
    copy[0] = g_ascii_toupper(copy[0]);
    copy[1] = g_ascii_toupper(copy[1]);
    size_t length = 2;
    for (size_t i = 2; i < label.length; i++) {
        if (!is_blank(copy[i]))
            copy[length++] = copy[i];
        else if (copy[length - 1] != ' ')
            copy[length++] = ' ';
    }
    return (Span){copy, length};
}

const char *parse_label(Parser *parser, const char *at, gleipnir_access *access, Span *label)
{
    const char *start = at;
    Kind kind;
    bool has_kind = take_kind(&at, &kind);
    const char *gap = at;
    if (!has_kind || !take_blanks(&at))
        return reject(parser, "the function is not followed by a name's kind (LV, LS, GV, GS, H-n "
                              "or M-n) and the name");
    bool is_as_written = (*gap == ' ') & (at == gap + 1) & (start[0] < 'a') & (start[1] < 'a');
    Span root = take_field(&at);
    if (!root.length)
        return reject(parser, "the name is missing");

    if (kind.class == SYMBOL_BLOCK) {
        root.length = site_length(root);
        const char *path = skip_blanks(at);
        if (!ends_field(*path) && !is_value(path)) {
            is_as_written &= *at == ' ' && path == at + 1;
            at = path;
            take_field(&at);
        }
    } else if (!kind.is_scalar) {
        root.length = root_length(root);
    }
    access->variable = symbols_row(&parser->symbols, (SymbolKey){root, 0, kind.class});
    access->instance = kind.instance;
    *label = (Span){start, at - start};
    if (G_UNLIKELY(!is_as_written))
        *label = respell(parser, *label);
    return at;
}
