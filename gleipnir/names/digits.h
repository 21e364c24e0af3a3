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

typedef struct {
    char digits[3];
    uint8_t length;
} SmallNumber;

/* 0 to 999. A look-up has a far shorter latency than any arithmetic. */
extern const SmallNumber small_numbers[1000];

char *put_large_decimal(char *out, int64_t value);

static inline char *put_decimal(char *out, int64_t value)
{
    if ((uint64_t)value >= 1000)
        return put_large_decimal(out, value);
    memcpy(out, &small_numbers[value], sizeof(SmallNumber));
    return out + small_numbers[value].length;
}

#endif
