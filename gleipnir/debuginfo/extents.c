#include "debuginfo/extents.h"

static Extent *row_at(GArray *rows, unsigned index)
{
    return (Extent *)(rows->data + (size_t)index * g_array_get_element_size(rows));
}

static int compare_starts(const void *left, const void *right)
{
    const Extent *a = left;
    const Extent *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void extents_sort(GArray *rows)
{
    g_array_sort(rows, compare_starts);
}

unsigned extents_rank(GArray *rows, uint64_t address)
{
    unsigned low = 0;
    unsigned high = rows->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (row_at(rows, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *extents_find(GArray *rows, uint64_t address, Extent *around)
{
    unsigned rank = extents_rank(rows, address);
    Extent answer = {0, rank < rows->len ? row_at(rows, rank)->start : UINT64_MAX};
    Extent *found = NULL;
    if (rank) {
        uint64_t start = row_at(rows, rank - 1)->start;
        Extent *first = row_at(rows, start ? extents_rank(rows, start - 1) : 0);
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
