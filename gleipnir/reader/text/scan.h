/* The pieces of a line. A newline ends every line, and 64 readable bytes follow it.
 *
 * Each take_ function moves *at past its piece, or returns false. Numbers and names are scanned 16
 * bytes at a time, because a loop over their bytes mispredicts its end on most lines.
 */
#ifndef GLEIPNIR_READER_TEXT_SCAN_H
#define GLEIPNIR_READER_TEXT_SCAN_H

#include <emmintrin.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
    const char *text;
    size_t length;
} Span;

ALWAYS_INLINE __m128i load_16(const char *at)
{
    return _mm_loadu_si128((const __m128i *)at);
}

ALWAYS_INLINE __m128i bytes_equal(__m128i bytes, char value)
{
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(value));
}

ALWAYS_INLINE __m128i bytes_at_most(__m128i bytes, char limit)
{
    return _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(limit)), bytes);
}

ALWAYS_INLINE bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* A blank, a line end or another control byte. */
ALWAYS_INLINE bool ends_field(char c)
{
    return (uint8_t)c <= ' ';
}

ALWAYS_INLINE const char *skip_blanks(const char *at)
{
    while (G_UNLIKELY(ends_field(*at)) && is_blank(*at))
        at++;
    return at;
}

ALWAYS_INLINE bool take_blanks(const char **at)
{
    if (G_UNLIKELY(**at != ' ') && **at != '\t')
        return false;
    *at = skip_blanks(*at + 1);
    return true;
}

ALWAYS_INLINE bool take_line_end(const char **at)
{
    const char *end = *at;
    while (G_UNLIKELY(*end != '\n')) {
        if (!is_blank(*end) && *end != '\r')
            return false;
        end++;
    }
    *at = end + 1;
    return true;
}

/* Looks at `width` bytes at a time: a multiple of 16, up to 64. */
ALWAYS_INLINE const char *next_line(const char *at, size_t width)
{
    for (;; at += width) {
        uint64_t newlines = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < width; i += 16)
            newlines |= (uint64_t)_mm_movemask_epi8(bytes_equal(load_16(at + i), '\n')) << i;
        if (G_LIKELY(newlines))
            return at + 1 + (unsigned)__builtin_ctzll(newlines);
    }
}

/* The field is empty at the end of the line. */
ALWAYS_INLINE Span take_field(const char **at)
{
    const char *start = *at;
    const char *block = start;
    unsigned ends;
    while (!(ends = _mm_movemask_epi8(bytes_at_most(load_16(block), ' '))))
        block += 16;
    *at = block + __builtin_ctz(ends);
    return (Span){start, *at - start};
}

/* Up to 16 digits, in either case, with or without 0x. */
ALWAYS_INLINE bool take_hex(const char **at, uint64_t *value)
{
    uint16_t prefix;
    memcpy(&prefix, *at, sizeof prefix);
    if (G_UNLIKELY((prefix | ' ' << 8) == ('0' | 'x' << 8)))
        *at += 2;

    __m128i bytes = load_16(*at);
    __m128i lower = _mm_or_si128(bytes, _mm_set1_epi8(' '));
    __m128i letters = bytes_at_most(_mm_sub_epi8(lower, _mm_set1_epi8('a')), 5);
    __m128i digits = bytes_at_most(_mm_sub_epi8(bytes, _mm_set1_epi8('0')), 9);
    unsigned count = __builtin_ctz(~_mm_movemask_epi8(_mm_or_si128(letters, digits)));
    if (G_UNLIKELY(!count))
        return false;

    __m128i nibbles = _mm_add_epi8(bytes, _mm_and_si128(letters, _mm_set1_epi8(9)));
    nibbles = _mm_and_si128(nibbles, _mm_set1_epi8(15));
    /* The product has each pair of nibbles, in order, in its upper byte. */
    __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(nibbles, _mm_set1_epi16(0x1001)), 8);
    *value =
        __builtin_bswap64(_mm_cvtsi128_si64(_mm_packus_epi16(pairs, pairs))) >> (64 - 4 * count);
    *at += count;
    return true;
}

ALWAYS_INLINE bool take_decimal(const char **at, uint32_t *value)
{
    const char *next = *at;
    uint64_t number = (uint8_t)(*next++ - '0');
    if (G_UNLIKELY(number > 9))
        return false;
    for (uint8_t digit; (digit = *next - '0') <= 9; next++) {
        number = number * 10 + digit;
        if (G_UNLIKELY(number > UINT32_MAX))
            return false;
    }
    *value = number;
    *at = next;
    return true;
}

/* In either case. */
static inline bool span_is(Span span, const char *word)
{
    return span.length == strlen(word) && !g_ascii_strncasecmp(span.text, word, span.length);
}

static inline Span take_next_field(const char **at)
{
    *at = skip_blanks(*at);
    return take_field(at);
}

#endif
