/* A mix of ordinary code without libc. It has its own stack, so that every address is the same
 * with and without Valgrind. */
#include <stdint.h>

enum {
    COUNT = 48,
    SIDE = 8
};

__asm__(".pushsection .bss\n"
        ".balign 4096\n"
        ".skip 65536\n"
        "stack_top:\n"
        ".popsection\n"
        ".pushsection .text\n"
        ".globl _start\n"
        "_start: mov $stack_top, %esp\n"
        "call run\n"
        "mov $60, %eax\n"
        "xor %edi, %edi\n"
        "syscall\n"
        ".popsection");

struct node {
    struct node *child[2];
    unsigned key : 11;
    unsigned visits : 5;
};

uint32_t seed = 1;
uint32_t numbers[COUNT];
struct node nodes[COUNT], *root;
double matrix[SIDE][SIDE], product[SIDE];
long double series;
long counter;

static uint32_t next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 21;
}

static void sort(uint32_t *items, int count)
{
    int split = 0;

    if (count < 2)
        return;
    for (int i = 0; i < count; i++) {
        uint32_t item = items[i];

        if (item <= items[count - 1]) {
            items[i] = items[split];
            items[split++] = item;
        }
    }
    sort(items, split - 1);
    sort(items + split, count - split);
}

static void insert(struct node *node)
{
    struct node **link = &root;

    while (*link && (*link)->key != node->key) {
        (*link)->visits++;
        link = &(*link)->child[(*link)->key < node->key];
    }
    *link = node;
}

static void multiply(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            matrix[i][j] = (int)numbers[i + j];
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            product[j] += matrix[i][j] * matrix[0][i];
}

static void interpret(uint32_t code)
{
    switch (code % 7) {
    case 0:
        __atomic_fetch_add(&counter, code, __ATOMIC_SEQ_CST);
        break;
    case 1:
        __sync_val_compare_and_swap(&counter, 0, 1);
        break;
    case 2:
        series += 1.0L / (code + 1);
        break;
    case 3:
        counter /= code + 1;
        break;
    case 4:
        if (code > 100 && code < 900 && (code & 8))
            counter = 0;
        break;
    case 5:
        nodes[0] = nodes[code % COUNT];
        break;
    default:
        counter ^= (long)product[code % SIDE];
    }
}

void (*volatile interpreter)(uint32_t) = interpret;

void run(void)
{
    for (int i = 0; i < COUNT; i++) {
        numbers[i] = next_random();
        nodes[i].key = numbers[i];
        insert(&nodes[i]);
    }
    sort(numbers, COUNT);
    multiply();
    for (int i = 0; i < COUNT; i++)
        interpreter(numbers[i]);
}
