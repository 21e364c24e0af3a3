/* Kernels in pairs that do the same work: -DKERNEL= one of columns and rows, list and array, or
 * shuffled and sorted. The size is the number of rounds. */
#include "workload.h"

#ifndef KERNEL
#define KERNEL rows
#endif

#define PERHAPS_UNUSED __attribute__((unused))

enum {
    SIDE = 1024,
    NODES = 1 << 16,
    VALUES = 1 << 18
};

struct node {
    struct node *next;
    long value;
};

static int table[SIDE][SIDE];
static struct node nodes[NODES];
static unsigned char values[VALUES];

PERHAPS_UNUSED static long sum_table(long rounds, int by_columns)
{
    long sum = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j += 16)
            table[i][j] = i + j;
    while (rounds--)
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                sum += *(volatile int *)(by_columns ? &table[j][i] : &table[i][j]);
    return sum;
}

PERHAPS_UNUSED static long sum_nodes(long rounds, int by_links)
{
    uint64_t state = 1;
    long sum = 0;
    /* Each goes into the ring after a random earlier one. */
    nodes[0].next = nodes;
    for (uint32_t i = 1; i < NODES; i++) {
        struct node *before = &nodes[next_random(&state) % i];
        nodes[i] = (struct node){before->next, i};
        before->next = &nodes[i];
    }
    const volatile struct node *node = nodes;
    while (rounds--)
        for (int i = 0; i < NODES; i++)
            sum += (node = by_links ? node->next : &nodes[i])->value;
    return sum;
}

PERHAPS_UNUSED static long count_large(long rounds, int are_shuffled)
{
    uint64_t state = 1;
    long count = 0;
    for (int i = 0; i < VALUES; i++)
        values[i] = are_shuffled ? next_random(&state) : (unsigned)i / (VALUES / 256);
    while (rounds--) {
        for (int i = 0; i < VALUES; i++) {
            if (values[i] >= 128) {
                __asm__ volatile(""); /* keeps the branch */
                count++;
            }
        }
    }
    return count;
}

#define columns(rounds) sum_table(rounds, 1)
#define rows(rounds) sum_table(rounds, 0)
#define list(rounds) sum_nodes(rounds, 1)
#define array(rounds) sum_nodes(rounds, 0)
#define shuffled(rounds) count_large(rounds, 1)
#define sorted(rounds) count_large(rounds, 0)

int main(int argc, char **argv)
{
    printf("%ld\n", KERNEL(size_argument(argc, argv)));
    return 0;
}
