#include "names/digits.h"

char *put_long_decimal(char *out, int64_t value)
{
    enum {
        EIGHT_DIGITS = 100000000
    };
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (value < 0)
        *out++ = '-';
    if (magnitude < EIGHT_DIGITS)
        return put_short_decimal(out, magnitude);
    out = put_decimal(out, (int64_t)(magnitude / EIGHT_DIGITS));
    uint64_t digits = eight_digits(magnitude % EIGHT_DIGITS) | DIGIT_ZEROS;
    memcpy(out, &digits, sizeof digits);
    return out + sizeof digits;
}
