#include "names/digits.h"

#define TEN(F, a, b)                                                                               \
    F(a, b, 0), F(a, b, 1), F(a, b, 2), F(a, b, 3), F(a, b, 4), F(a, b, 5), F(a, b, 6),            \
        F(a, b, 7), F(a, b, 8), F(a, b, 9)
#define NINETY(F, a)                                                                               \
    TEN(F, a, 1), TEN(F, a, 2), TEN(F, a, 3), TEN(F, a, 4), TEN(F, a, 5), TEN(F, a, 6),            \
        TEN(F, a, 7), TEN(F, a, 8), TEN(F, a, 9)
#define HUNDRED(a) TEN(THREE_DIGITS, a, 0), NINETY(THREE_DIGITS, a)
#define FROM_100                                                                                   \
    HUNDRED(1), HUNDRED(2), HUNDRED(3), HUNDRED(4), HUNDRED(5), HUNDRED(6), HUNDRED(7),            \
        HUNDRED(8), HUNDRED(9)
/* clang-format off */
#define ONE_DIGIT(a, b, c) {#c, 1}
#define TWO_DIGITS(a, b, c) {#b #c, 2}
#define THREE_DIGITS(a, b, c) {{'0' + (a), '0' + (b), '0' + (c)}, 3}
/* clang-format on */

const SmallNumber small_numbers[1000] = {TEN(ONE_DIGIT, 0, 0), NINETY(TWO_DIGITS, 0), FROM_100};
static const SmallNumber padded_numbers[1000] = {HUNDRED(0), FROM_100};

char *put_large_decimal(char *out, int64_t value)
{
    uint64_t magnitude = value;
    if (value < 0) {
        *out++ = '-';
        magnitude = -magnitude;
        if (magnitude < 1000)
            return put_decimal(out, (int64_t)magnitude);
    }
    out = put_decimal(out, (int64_t)(magnitude / 1000));
    memcpy(out, &padded_numbers[magnitude % 1000], sizeof(SmallNumber));
    return out + 3;
}
