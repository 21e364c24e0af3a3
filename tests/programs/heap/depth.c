/* Prints the line of each call that leads to malloc, innermost first. */
#include <stdio.h>
#include <stdlib.h>

#include "blocks.h"

static int lines[3];

/* The store after each call keeps it from being a tail call. */
static NOINLINE void *inner(size_t size)
{
    void *volatile block = (lines[0] = __LINE__, malloc(size));
    return block;
}

static NOINLINE void *middle(size_t size)
{
    void *volatile block = (lines[1] = __LINE__, inner(size));
    return block;
}

int main(void)
{
    GL_START;
    volatile char *block = (lines[2] = __LINE__, middle(123));
    block[5] = 1;
    GL_STOP;
    printf("%d %d %d\n", lines[0], lines[1], lines[2]);
    free((void *)block);
    return 0;
}
