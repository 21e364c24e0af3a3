/* Numbers as text, fast. Each function may scribble on 16 bytes past what it writes. */
#ifndef GLEIPNIR_NAMES_DIGITS_H
#define GLEIPNIR_NAMES_DIGITS_H

#include <stdint.h>
#include <string.h>

typedef uint8_t Bytes16 __attribute__((vector_size(16)));
typedef int8_t SignedBytes16 __attribute__((vector_size(16)));
typedef uint64_t Words2 __attribute__((vector_size(16)));

/* Lower-case hex, padded with zeros to at least `width` digits. */
static inline char *put_hex(char *out, uint64_t value, unsigned width)
{
    unsigned digits = (67 - __builtin_clzll(value | 1ULL << (4 * width - 1))) / 4;
    Words2 word = {__builtin_bswap64(value << (64 - 4 * digits)), 0};
    Bytes16 nibbles = __builtin_shufflevector((Bytes16)(word >> 4), (Bytes16)word, 0, 16, 1, 17, 2,
                                              18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23) &
                      15;
    Bytes16 text = nibbles + '0' + ((Bytes16)((SignedBytes16)nibbles > 9) & ('a' - '0' - 10));
    memcpy(out, &text, sizeof text);
    return out + digits;
}

/* The eight digits of a value below 10^8, one to a byte, the leading one lowest. Each step splits
 * all lanes at once, dividing by multiplication. */
static inline uint64_t eight_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

#define DIGIT_ZEROS 0x3030303030303030

static inline char *put_short_decimal(char *out, uint32_t value)
{
    uint64_t digits = eight_digits(value);
    unsigned zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;
    digits = (digits | DIGIT_ZEROS) >> 8 * zeros;
    memcpy(out, &digits, sizeof digits);
    return out + 8 - zeros;
}

char *put_long_decimal(char *out, int64_t value);

static inline char *put_decimal(char *out, int64_t value)
{
    if (__builtin_expect((uint64_t)value < 100000000, 1))
        return put_short_decimal(out, value);
    return put_long_decimal(out, value);
}

#endif
