/* Walks whose misses follow from arithmetic, in a cache of 64 sets, 8 ways and 64-byte lines. */
#include <stdlib.h>

#include "gleipnir.h"

enum {
    RECORDS = 2048,
    WAY_BYTES = 4096,
    ROUNDS = 100
};

struct record {
    long key;
    long value;
    char note[48];
};

static _Alignas(WAY_BYTES) volatile struct record records[RECORDS];
static _Alignas(WAY_BYTES) volatile char ways[8][WAY_BYTES];
static _Alignas(WAY_BYTES) volatile char ninth[WAY_BYTES];

/* 2048 lines, four times the cache: each key misses, and each value then hits. */
__attribute__((noinline)) static void scan(void)
{
    for (int i = 0; i < RECORDS; i++) {
        long key = records[i].key; /* line: key */
        records[i].value = key;
    }
}

__attribute__((noinline)) static void scan_twice(void)
{
    scan();
    scan();
}

/* Nine lines take turns in set 5, so all 900 reads miss, though nine lines would fit. */
__attribute__((noinline)) static void collide(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < 8; way++)
            (void)ways[way][5L * 64];
        (void)ninth[5L * 64];
    }
}

int main(void)
{
    GL_START_INSTR;
    scan();
    scan_twice();
    collide();
    GL_STOP_INSTR;
    return EXIT_SUCCESS;
}
