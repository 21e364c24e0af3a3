/* Misses of every kind, on the heap, in static data and on the stack, some across two lines. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 256,
    KEYS = 20000
};

static double matrix[SIDE][SIDE];

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(void)
{
    char bytes[50000];
    int *keys = malloc(KEYS * sizeof *keys);
    for (int i = 0; i < KEYS; i++)
        keys[i] = i * 7919 % KEYS;
    qsort(keys, KEYS, sizeof *keys, compare);

    for (int column = 0; column < SIDE; column++)
        for (int row = 0; row < SIDE; row++)
            matrix[row][column] += keys[row];

    long sum = 0;
    memset(bytes, 1, sizeof bytes);
    for (size_t at = 0; at + sizeof sum <= sizeof bytes; at += 61) {
        long word;
        memcpy(&word, bytes + at, sizeof word);
        sum ^= word;
    }
    printf("%ld %f\n", sum, matrix[1][1]);
    free(keys);
    return 0;
}
