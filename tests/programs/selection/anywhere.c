/* Touches the stack, the heap, a mapping and a global, and prints where its local lies. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gleipnir.h"

static char global[64];

int main(void)
{
    char local[64];
    GL_START;
    char *small = calloc(1, 64);
    char *large = malloc(1 << 20);
    (void)snprintf(local, sizeof local, "%d", 12345);
    memcpy(global, memcpy(large, memcpy(small, local, 6), 6), 6);
    free(large);
    free(small);
    GL_STOP;
    printf("%ld\n", (long)local);
    return 0;
}
