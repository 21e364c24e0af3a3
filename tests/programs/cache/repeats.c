/* What a replay must not take for a repeat: a write after a read, a line that was pushed out, an
 * access or an instruction across two lines. The nodes of two sites share pages and addresses. */
#include <stdlib.h>
#include <string.h>

#include "gleipnir.h"

enum {
    NODES = 400,
    ROUNDS = 6000
};

struct node {
    long key;
    long weight;
    char tag[5];
};

static struct node *nodes[NODES];
static struct node table[NODES];
static char bytes[5000];

static long visit(struct node *node, unsigned choice)
{
    if (choice % 3 == 0)
        node->weight++;
    return node->key + node->tag[choice % 5];
}

int main(void)
{
    unsigned long state = 1;
    long sum = 0;
    GL_START_INSTR;
    for (int round = 0; round < ROUNDS; round++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        unsigned choice = state >> 40;
        struct node **slot = &nodes[(state >> 32) % NODES];
        if (!*slot || choice % 7 == 0) {
            free(*slot);
            if (choice % 4)
                *slot = calloc(1, sizeof **slot);
            else
                *slot = calloc(1, sizeof **slot + 1);
        }
        sum += visit(*slot, choice) + visit(&table[choice % NODES], choice / 2);
        long word;
        memcpy(&word, bytes + choice % 4900, sizeof word);
        memcpy(bytes + choice % 4900 + choice % 11, &sum, sizeof sum);
        sum += word;
    }
    GL_STOP_INSTR;
    return sum == 1;
}
