/* Recursive merge sort of arrays that lie in a caller's frame, many frames above the code that
 * touches them. The size is the number of records, sorted a batch at a time. */
#include "workload.h"

enum {
    BATCH = 50000
};

typedef struct {
    uint32_t key;
    uint32_t position;
} Record;

static void merge(Record *records, Record *scratch, int middle, int count)
{
    int low = 0;
    int high = middle;

    for (int out = 0; out < count; out++) {
        if (high == count || (low < middle && records[low].key <= records[high].key))
            scratch[out] = records[low++];
        else
            scratch[out] = records[high++];
    }
    for (int out = 0; out < count; out++)
        records[out] = scratch[out];
}

/* NOLINTNEXTLINE(misc-no-recursion): recursion is what this program measures. */
static void sort(Record *records, Record *scratch, int count)
{
    int middle = count / 2;

    if (count < 2)
        return;
    sort(records, scratch, middle);
    sort(records + middle, scratch + middle, count - middle);
    merge(records, scratch, middle, count);
}

static uint32_t median_position(int count, uint64_t *seed)
{
    Record records[BATCH];
    Record scratch[BATCH];

    for (int i = 0; i < count; i++)
        records[i] = (Record){.key = next_random(seed), .position = (uint32_t)i};
    sort(records, scratch, count);
    return records[count / 2].position;
}

int main(int argc, char **argv)
{
    uint64_t seed = 1;
    uint32_t checksum = 0;

    for (long left = size_argument(argc, argv); left > 0; left -= BATCH)
        checksum += median_position(left < BATCH ? (int)left : BATCH, &seed);
    printf("%u\n", checksum);
    return 0;
}
