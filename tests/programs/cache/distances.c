/* Walks whose reuse distances follow from arithmetic, with 64-byte lines. */
#include "gleipnir.h"

static _Alignas(64) volatile long ring[100][8];
static _Alignas(64) volatile char column[1000][64];
static _Alignas(64) volatile struct __attribute__((packed)) {
    char head[60];
    long across;
    char tail[60];
} split;

int main(void)
{
    GL_START_INSTR;
    /* 100 first touches. A later round meets each line after the 99 others: 200 times. Seven words
     * of a line follow its first: 2,100 times the distance 0. */
    for (int round = 0; round < 3; round++)
        for (int line = 0; line < 100; line++)
            for (int word = 0; word < 8; word++)
                ring[line][word] = round;

    /* Two first touches, with the column's 1,000 between them and the access across both. */
    split.head[0] = 1;
    split.tail[0] = 1;
    for (int line = 0; line < 1000; line++)
        column[line][0] = 1;
    /* The way back has each distance from 0 to 999 once. */
    for (int line = 999; line >= 0; line--)
        column[line][1] = 1;
    /* One access, with the distance 1,001 for either line. */
    split.across = 1;
    GL_STOP_INSTR;
    return 0;
}
