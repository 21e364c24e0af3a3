/* Prints, in the words of describe.c, where its own variables and fields are. */
#include <stdio.h>
#include <string.h>

#include "shared.h"

#define SHOW_FIELD(variable, member)                                                               \
    printf("field " #variable "." #member " %td %zu\n",                                            \
           8 * ((char *)&(variable).member - (char *)&(variable)), 8 * sizeof(variable).member)

/* Finds a bit-field by filling it with ones. */
#define SHOW_BITS(variable, member)                                                                \
    memset(&(variable), 0, sizeof(variable));                                                      \
    (variable).member--;                                                                           \
    show_bits(#variable "." #member, (unsigned char *)&(variable), sizeof(variable))

struct __attribute__((packed)) {
    char tag;
    unsigned low : 5;
    unsigned across : 30;
    unsigned long wide : 41;
} packed;

struct {
    int length;
    short items[];
} flexible = {2, {3, 4}};

__thread Record per_thread;

static void show_bits(const char *path, const unsigned char *bytes, size_t size)
{
    size_t first = 0;
    size_t count = 0;
    for (size_t bit = 0; bit < 8 * size; bit++)
        if (bytes[bit / 8] >> bit % 8 & 1 && !count++)
            first = bit;
    printf("field %s %zu %zu\n", path, first, count);
}

int main(void)
{
    static Record inner;
    keep(&inner);
    keep(hidden());
    keep(&packed);
    keep(&flexible);
    keep(&per_thread);
    SHOW_FIELD(inner, real);
    SHOW_FIELD(per_thread, whole);
    SHOW_FIELD(elsewhere, second);
    SHOW_FIELD(elsewhere, nested.deep);
    printf("field unmentioned.real %td 64\n", 8 * ((char *)&hidden()->real - (char *)hidden()));
    SHOW_BITS(elsewhere, flag);
    SHOW_BITS(elsewhere, mode);
    SHOW_BITS(packed, across);
    SHOW_BITS(packed, wide);
    printf("field flexible.items[0:0] %zu 16\n", 8 * sizeof flexible.length);
    show_locals();
    return 0;
}
