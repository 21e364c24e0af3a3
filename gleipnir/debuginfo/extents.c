#include "debuginfo/extents.h"

#include <string.h>

enum {
    DIGIT_BITS = 9,
    DIGIT_VALUES = 1 << DIGIT_BITS,
};

typedef struct {
    uint64_t start;
    unsigned row;
} Key;

static Extent *row_at(GArray *rows, unsigned index)
{
    return (Extent *)(rows->data + (size_t)index * g_array_get_element_size(rows));
}

static bool is_sorted(GArray *rows)
{
    for (unsigned i = 1; i < rows->len; i++)
        if (row_at(rows, i - 1)->start > row_at(rows, i)->start)
            return false;
    return true;
}

static void sort_by_digit(const Key *keys, Key *sorted, unsigned count, unsigned shift)
{
    unsigned next[DIGIT_VALUES + 1] = {0};
    for (unsigned i = 0; i < count; i++)
        next[(keys[i].start >> shift) % DIGIT_VALUES + 1]++;
    for (unsigned digit = 1; digit < DIGIT_VALUES; digit++)
        next[digit] += next[digit - 1];
    for (unsigned i = 0; i < count; i++)
        sorted[next[(keys[i].start >> shift) % DIGIT_VALUES]++] = keys[i];
}

/* A radix sort: with g_array_sort(), sorting was most of a large program's start-up. */
void extents_sort(GArray *rows)
{
    if (is_sorted(rows))
        return;
    unsigned count = rows->len;
    g_autofree Key *buffer = g_new0(Key, 2 * (size_t)count);
    Key *keys = buffer;
    Key *spare = buffer + count;
    uint64_t varying_bits = 0;
    for (unsigned i = 0; i < count; i++) {
        keys[i] = (Key){row_at(rows, i)->start, i};
        varying_bits |= keys[i].start ^ keys[0].start;
    }
    for (unsigned shift = 0; shift < 64 && varying_bits >> shift; shift += DIGIT_BITS) {
        sort_by_digit(keys, spare, count, shift);
        Key *sorted = spare;
        spare = keys;
        keys = sorted;
    }

    /* Each cycle of the permutation is rotated in place, through one row added at the end. */
    size_t size = g_array_get_element_size(rows);
    g_array_set_size(rows, count + 1);
    for (unsigned first = 0; first < count; first++) {
        if (keys[first].row == first)
            continue;
        memcpy(row_at(rows, count), row_at(rows, first), size);
        for (unsigned to = first; keys[to].row != to;) {
            unsigned from = keys[to].row;
            memcpy(row_at(rows, to), row_at(rows, from == first ? count : from), size);
            keys[to].row = to;
            to = from;
        }
    }
    g_array_set_size(rows, count);
}

/* The halving has no branch to mispredict: every instruction of a program is looked up. */
unsigned extents_rank(GArray *rows, uint64_t address)
{
    if (!rows->len)
        return 0;
    size_t size = g_array_get_element_size(rows);
    size_t low = 0;
    for (size_t count = rows->len; count > 1; count -= count / 2) {
        size_t middle = low + count / 2;
        low = ((const Extent *)(rows->data + middle * size))->start <= address ? middle : low;
    }
    return low + (((const Extent *)(rows->data + low * size))->start <= address);
}

void *extents_find(GArray *rows, uint64_t address, Extent *around)
{
    unsigned rank = extents_rank(rows, address);
    Extent answer = {0, rank < rows->len ? row_at(rows, rank)->start : UINT64_MAX};
    Extent *found = NULL;
    if (rank) {
        Extent *first = row_at(rows, rank - 1);
        if (rank > 1 && row_at(rows, rank - 2)->start == first->start)
            first = row_at(rows, extents_before(rows, first->start));
        if (address < first->end) {
            found = first;
            answer = extent_intersect(answer, *first);
        } else {
            answer.start = first->end;
        }
    }
    if (around)
        *around = extent_intersect(*around, answer);
    return found;
}
